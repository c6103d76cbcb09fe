"""From a block of numbers to samples, features and classes."""
