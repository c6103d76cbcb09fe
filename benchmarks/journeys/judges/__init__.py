"""Each claim of the product, set against the truth or worked out again by other means."""
