class InputError(Exception):
    """The input cannot be used. The message names the cause and what to do, and holds no value from a row."""


class SourceUnavailable(InputError):
    """The source did not answer, so trying again later may help."""


class ConnectionLost(SourceUnavailable):
    """The connection was lost in the middle of the work, so the address and the credentials are right."""


class Cancelled(Exception):
    """Someone asked for the work to stop."""
