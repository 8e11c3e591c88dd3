"""scikit-learn estimators that reproduce R's learners and know nothing of resampling."""
