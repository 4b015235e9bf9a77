"""The first line of every draft, which says what map it was made from."""

import re

_STAMP = re.compile(r"(?:--|#) Seshat Web draft of (\w+), revision [0-9]+, digest ([0-9a-f]{64})")


def stamp(table_id: str, revision: int, digest: str) -> str:
    """The stamp's text, without the comment marker."""
    return f"Seshat Web draft of {table_id}, revision {revision}, digest {digest}"


def parse_stamp(text: str) -> tuple[str, str] | None:
    """The table and the digest that a file claims to be a draft of."""
    found = _STAMP.match(text)
    return (found[1], found[2]) if found else None
