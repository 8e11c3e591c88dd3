# The shared data sets themselves, so that tests can use them without R.
lapply(data_sets, function(make) make())
