"""Errors and warnings. A message is one line that names the file, the parameter, the value and the remedy."""


class MienspotError(Exception):
    """An input, an output or the installation is at fault. The command exits with 1."""


class UsageError(MienspotError):
    """The arguments of the call are wrong. The command exits with 2."""


class MienspotWarning(UserWarning):
    """The result is valid, with a limitation that its reader should know."""
