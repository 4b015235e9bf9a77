class Refused(Exception):
    """A service declined a request. The message is shown to the user, and says what to do next."""

    status: int


class Forbidden(Refused):
    """The user lacks permission."""

    status = 403


class Conflict(Refused):
    """The current state does not allow this, or the request came from a stale page."""

    status = 409


class Gone(Refused):
    """The request needs data that was destroyed."""

    status = 410


class Invalid(Refused):
    """Bad input."""

    status = 422
