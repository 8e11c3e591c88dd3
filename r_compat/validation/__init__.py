"""Runs one workflow here and in the real caretEnsemble, and compares them stage by stage."""
