"""R's recipes: steps with columns of their own, in the order in which they are written."""
