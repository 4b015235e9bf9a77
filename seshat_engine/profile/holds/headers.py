"""Tells a header that came again from a new one, and from a row that was read as a header."""

from collections.abc import Collection

from seshat_engine.profile.model import Profile


def loose_name(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


def is_same_header(names: Collection[str], later: Collection[str]) -> bool:
    """Whether at least half of these names came again. A row that was misread as the header does not."""
    spellings = set(map(loose_name, later))
    return 2 * sum(loose_name(name) in spellings for name in names) >= len(names)


def has_a_row_as_header(profile: Profile) -> bool:
    return any(
        any(one.value == column.name for one in column.values.top)
        or (column.proposed_type != "text" and not any(map(str.isalpha, column.name)))
        for column in profile.columns
        if column.values
    )
