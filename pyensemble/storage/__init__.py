"""Models in files: `save` and `load`.

A model is flattened into a list of nodes (`writing`, `reading`) that travels in a sealed zip file
(`archive`). `catalogue` lists our own types, and `migrations` says how to change one of them.
"""
