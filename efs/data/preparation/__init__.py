"""From values as read to scaled values, by steps learned from the training samples alone."""
