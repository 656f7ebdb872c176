"""The one error that is meant for users."""


class UsageError(Exception):
    """Bad usage, input or configuration. The message names the cause; the command line exits with 2."""
