"""A simulated lab, which knows the truth. It shares no code with the product."""
