"""R's caretEnsemble for Python."""
