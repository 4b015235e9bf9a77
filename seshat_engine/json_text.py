"""Reads a field out of a text of JSON, as PostgreSQL's `json` type does."""

import json
import re
from collections.abc import Sequence
from typing import NoReturn

_HEX = "[0-9a-fA-F]"
# Without NUL and half a surrogate pair, which are JSON but which no PostgreSQL text can hold.
ESCAPE = rf'\\(["\\/bfnrt]|u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}|u(?!0000|[dD][89a-fA-F]){_HEX}{{4}})'
_STORABLE = re.compile(rf"(?:[^\\]++|{ESCAPE})*+")
SIGNED_EXPONENT = "([eE])([0-9])", r"\1+\2"  # casts take 1E7 for a code, but here it can only be a number
_POSITION = re.compile(r"\s*[+-]?[0-9]{1,9}", re.ASCII)


class JsonNumber(str):
    """A number, with its digits as they were written."""

    __slots__ = ()


def _not_json(word: str) -> NoReturn:
    raise ValueError("NaN and Infinity are not JSON.")


_DECODER = json.JSONDecoder(parse_int=JsonNumber, parse_float=JsonNumber, parse_constant=_not_json)


def parse(text: str) -> object:
    """Raises `ValueError` if the text is not JSON."""
    if "\\u" in text and not _STORABLE.fullmatch(text):
        raise ValueError("PostgreSQL cannot store one of its characters.")
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise ValueError("It is nested too deeply.") from None


def field(text: str, path: Sequence[str]) -> str | None:
    """None if it is absent or null. Raises `ValueError` if the text is not JSON, or the field is not one value."""
    found = parse(text)
    for key in path:
        if isinstance(found, dict):
            found = found.get(key)
        elif isinstance(found, list) and _POSITION.fullmatch(key) and -len(found) <= int(key) < len(found):
            found = found[int(key)]
        else:
            return None
    if isinstance(found, dict | list):
        raise ValueError("The field is an object or a list.")
    if isinstance(found, JsonNumber):
        return re.sub(*SIGNED_EXPONENT, found)
    return None if found is None else str(found).lower() if isinstance(found, bool) else str(found)
