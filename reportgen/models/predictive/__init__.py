"""Models that predict without inference: penalized regressions, and scikit-learn's learners."""
