"""A profile under later column names, so that it can be compared with a later one."""

import re
from collections.abc import Mapping
from typing import Any

from seshat_engine.profile.model import Profile

# The keys that hold a column's name, or a list of them, in a profile's findings.
_NAMING = {
    *("column", "columns", "determinant", "dependent", "code", "label", "levels", "copy_of", "per", "sign_column"),
    *("absent_columns", "keys", "row_counters", "unpivoted_totals"),
}


def renamed_profile(profile: Profile, names: Mapping[str, str]) -> Profile:
    """`names` gives the new name for each old one. Sentences keep the old names, so it is not for showing."""
    names = {old: new for old, new in names.items() if old in profile.by_name and new not in profile.by_name}
    if not names:
        return profile

    def renamed(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: renamed(held, name) for name, held in value.items()}
        if isinstance(value, list):
            return [renamed(one, key) for one in value]
        return names.get(value, value) if key in _NAMING else value

    plain = renamed(profile.model_dump(exclude={"columns"}), "")
    for identity, was in zip(plain["identities"], profile.identities, strict=True):
        identity["formula"] = _formula(was.formula, was.columns, identity["columns"])
    columns = [
        one.model_copy(update={"name": names.get(one.name, one.name), "pii_reason": _reason(one.pii_reason, names)})
        for one in profile.columns
    ]
    return Profile.model_validate(plain | {"columns": columns})


def reworded(text: str, names: Mapping[str, str]) -> str:
    """The text with the new name wherever an old one stands as a whole word."""
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{longest_first})(?!\w)", lambda found: names[found[0]], text) if names else text


def _reason(reason: str, names: Mapping[str, str]) -> str:
    """That of a copy names its original, and must not count as a new one for that."""
    for old, new in names.items():
        reason = reason.replace(f"the same values as {old}.", f"the same values as {new}.")
    return reason


def _formula(formula: str, before: list[str], after: list[str]) -> str:
    """A formula has its columns in the order of their list."""
    written = ""
    for old, new in zip(before, after, strict=True):
        operator, _, formula = formula.partition(old)
        written += operator + new
    return written + formula
