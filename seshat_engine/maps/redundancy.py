"""Finds the redundant columns that RC3 drops: unreadable, empty, constant, near copies, codes of labels, and totals."""

from dataclasses import dataclass
from typing import Literal

from seshat_engine.maps.profile_facts import blank_rows, business_date, of_rows, unknown_rows
from seshat_engine.plurals import counted
from seshat_engine.profile.model import Profile
from seshat_engine.source import ADDED_COLUMNS


@dataclass(frozen=True)
class Redundancy:
    kind: Literal["unreadable", "empty", "constant", "copy", "code", "total"]
    fact: str
    same_as: str | None = None  # the column that holds the same information


def redundancies(profile: Profile) -> dict[str, Redundancy]:
    found = _empty_or_constant(profile)
    for name in profile.unpivoted_totals:
        found[name] = Redundancy("total", f"{name} adds up unpivoted columns, and would be repeated on each new row.")
    found = {name: one for name, one in found.items() if name not in ADDED_COLUMNS}  # the next file adds a value
    needed = {candidate.column for candidate in profile.returns_candidates} | {business_date(profile), *ADDED_COLUMNS}
    for name, redundancy in _copies_and_codes(profile):
        relied_on = {other.same_as for other in found.values()}
        can_drop = name not in needed and name not in relied_on
        if (
            can_drop
            and redundancy.same_as not in {*found, *ADDED_COLUMNS}
            and redundancy.same_as not in profile.sensitive_columns
        ):
            found.setdefault(name, redundancy)
    return found


def _empty_or_constant(profile: Profile) -> dict[str, Redundancy]:
    rows, date, found = profile.row_count or 0, business_date(profile), {}
    for column in profile.columns:
        if not column.readable:
            found[column.name] = Redundancy("unreadable", f"The connection may not read {column.name}.")
        elif rows and blank_rows(column) == rows:
            found[column.name] = Redundancy("empty", f"{column.name} is blank in {of_rows(profile, rows)}.")
        # A single value mixed with blanks is a flag, and a one-day extract still needs its date.
        elif rows > 1 and column.distinct_values == 1 and not blank_rows(column) and column.name != date:
            found[column.name] = Redundancy("constant", f"{column.name} has one value in {of_rows(profile, rows)}.")
    return found


def _copies_and_codes(profile: Profile) -> list[tuple[str, Redundancy]]:
    pairs = []
    for copy in profile.near_copies:
        # Gross and net are equal wherever there is no discount, but the rows where they differ matter.
        if profile.by_name[copy.column].role not in ("money", "quantity") or copy.same_rows == profile.row_count:
            fact = f"{copy.column} equals {copy.copy_of} in {of_rows(profile, copy.same_rows)}."
            pairs.append((copy.column, Redundancy("copy", fact, copy.copy_of)))
    for pair in profile.code_labels:
        is_covered = unknown_rows(profile.by_name[pair.label]) <= unknown_rows(profile.by_name[pair.code])
        if pair.codes == pair.one_to_one_codes and is_covered:
            fact = f"{pair.code} and {pair.label} pair one to one, over {counted(pair.codes, 'code')}."
            pairs.append((pair.code, Redundancy("code", fact, pair.label)))
    return pairs
