"""Tables from text files, with the conventions of R's `read.csv`."""
