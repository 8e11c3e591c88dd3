"""What a fitted model is, and how it predicts."""
