"""From bytes to cells to tables."""
