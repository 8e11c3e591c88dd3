"""Scores of held-out predictions, and the rules that choose among them."""
