class Refused(Exception):
    """A service will not do this. The message is for the person who asked, and says what to do next."""

    status: int


class Forbidden(Refused):
    """This person may not."""

    status = 403


class Conflict(Refused):
    """Not in this state, or asked from a stale page."""

    status = 409


class Gone(Refused):
    """It rests on data that was destroyed."""

    status = 410


class Invalid(Refused):
    """Bad input."""

    status = 422
