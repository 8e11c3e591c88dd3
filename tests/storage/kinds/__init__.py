"""Further specimens. Each module has `RECIPES`, and registers the `outputs` of its classes."""
