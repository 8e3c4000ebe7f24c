"""Sets and folds. They are only row numbers, and know no model."""
