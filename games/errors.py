"""The root of every error that is the user's to mend."""


class UserError(ValueError):
    """Bad input or a bad set-up. The message names the cause and is fit to show to the user.

    Any other exception is a bug: it is logged with its traceback and answered as ours.
    It is a ValueError so that a pydantic validator may raise it.
    """
