"""The Panel page."""
