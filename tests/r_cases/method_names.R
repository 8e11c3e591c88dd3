# The names of all caret's methods.

list(caret = unique(caret::modelLookup()$model))
