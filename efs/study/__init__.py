"""A study: fitting in folds, scoring, new cohorts, and the views of the result."""
