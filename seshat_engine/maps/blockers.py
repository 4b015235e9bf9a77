"""Helpers for building blockers. A message names columns and rules, never a value from a row."""

from enum import IntEnum

from seshat_engine.maps.outcome import Blocker


class FixStep(IntEnum):
    """The step in which the analyst can fix a blocker."""

    KEEP = 1
    KEY = 2
    PERSONAL = 3
    COLUMNS = 4
    FILTERS = 5
    DERIVE = 6


def blocker(code: str, step: FixStep, message: str, column: str | None = None, rows: int | None = None) -> Blocker:
    return Blocker(code=code, step=int(step), message=message, column=column, rows=rows)


def quoted(name: str | None) -> str:
    name = name or ""
    return f'"{name}"' if len(name) <= 80 else f'"{name[:77]}..."'
