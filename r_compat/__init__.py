"""The bridge to the real caretEnsemble."""
