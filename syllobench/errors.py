"""The errors that are meant for users."""


class UsageError(Exception):
    """Bad usage, input or configuration. The message names the cause; the command line exits with 2."""


class Busy(UsageError):
    """Another process holds the folder."""
