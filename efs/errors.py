class InputError(ValueError):
    """Something the user can put right. The message names the cause and the way out."""
