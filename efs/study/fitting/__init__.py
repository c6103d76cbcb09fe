"""Splits, the procedure that makes a panel, its folds, and the final panel."""
