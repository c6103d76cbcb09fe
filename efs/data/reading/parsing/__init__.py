"""From bytes to a block of numbers with its annotations."""
