"""The columns that repeat a personal one row for row."""

from collections.abc import Collection

from seshat_engine.profile.model import Profile

_FEW_VALUES = 10


def copies_of(profile: Profile, names: Collection[str]) -> dict[str, str]:
    """The other columns that repeat one of these row for row, each with the column that it repeats."""
    pairs = [
        (one.column, one.copy_of)
        for one in profile.near_copies
        # Two flags that are nearly always "no" agree in nearly every row.
        if one.same_rows == one.rows_compared or (profile.by_name[one.column].distinct_values or 0) > _FEW_VALUES
    ]
    found: dict[str, str] = {}
    # Copies point to earlier columns: first go back to the original, then forward to its other copies.
    for known, other in [*reversed(pairs), *(pair[::-1] for pair in pairs)]:
        if (known in names or known in found) and other not in names:
            found.setdefault(other, known)
    return found


def copy_reason(original: str) -> str:
    return f"It holds the same values as {original}."
