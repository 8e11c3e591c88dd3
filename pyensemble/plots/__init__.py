"""Tables in, matplotlib figures out. Nothing here knows a model type."""
