"""The help text of every control, in plain words: one module of constants a page."""
