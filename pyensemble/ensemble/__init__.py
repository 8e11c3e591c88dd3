"""Lists of models under shared folds, and the stacks fitted on their predictions."""
