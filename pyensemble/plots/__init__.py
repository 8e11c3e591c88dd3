"""Every figure. The `.plot()` methods of models and results import these on first use."""
