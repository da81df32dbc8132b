"""The errors that a user can mend. Each message is one line that names the cause and the cure."""


class PlayproofError(Exception):
    """The job can't be done. Commands print the message and exit with status 1."""


class UsageError(PlayproofError):
    """The command, or a file that it names, is wrong. Commands exit with status 2."""
