"""What changed between two profiles of a table. Like an issue, a drift holds no value from a row."""

import re
from collections.abc import Iterator
from typing import Literal

from seshat_engine.plurals import counted, join_names
from seshat_engine.profile.model import SENSITIVE, ColumnProfile, Profile, Reading
from seshat_engine.profile.personal import is_new_reason
from seshat_engine.record import Record

DriftKind = Literal[
    "column_removed",
    "column_added",
    "column_renamed",
    "column_unreadable",
    "landed_type",
    "proposed_type",
    "format",
    "row_count",
    "missing",
    "distinct_values",
    "new_values",
    "placeholders",
    "personal_data",
    "key_broken",
    "duplicate_rows",
    "dependency_broken",
    "identity_broken",
]

_MISSING_POINTS = 1.0
_INTEGER_DIGITS = {"smallint": 4, "integer": 9, "bigint": 18}


class Drift(Record):
    kind: DriftKind
    is_breaking: bool  # a map made for the earlier profile may now fail or mislead
    message: str
    columns: list[str] = []


def find_drift(before: Profile, after: Profile) -> list[Drift]:
    """Lists the changes, breaking ones first. New values are counted only if both profiles include values."""
    found = list(_column_drift(before, after))
    if before.is_measured and after.is_measured:
        found += [*_row_drift(before, after), *_relation_drift(before, after)]
        for old in before.columns:
            if (new := after.by_name.get(old.name)) and old.readable and new.readable:
                found += [*_type_drift(old, new), *_content_drift(old, new)]
    return sorted(found, key=lambda drift: not drift.is_breaking)


def _drift(kind: DriftKind, message: str, *columns: str, is_breaking: bool = False) -> Drift:
    return Drift(kind=kind, is_breaking=is_breaking, message=message, columns=list(columns))


def _column_drift(before: Profile, after: Profile) -> Iterator[Drift]:
    for name in before.by_name:
        if name not in after.by_name:
            yield _drift("column_removed", f"{name} is gone.", name, is_breaking=True)
    for name, new in after.by_name.items():
        old = before.by_name.get(name)
        if old is None:  # a map must decide on every column
            yield _drift("column_added", f"{name} is new.", name, is_breaking=True)
        elif old.readable and not new.readable:
            yield _drift("column_unreadable", f"{name} can no longer be read.", name, is_breaking=True)
        if new.pii in SENSITIVE and (not old or old.pii not in SENSITIVE or is_new_reason(old, new)):
            yield _drift("personal_data", f"{name} may now identify people. {new.pii_reason}", name, is_breaking=True)


def _row_drift(before: Profile, after: Profile) -> Iterator[Drift]:
    if before.row_count != after.row_count:
        message = f"The table went from {counted(before.row_count or 0)} to {after.row_count:,}."
        yield _drift("row_count", message, is_breaking=not after.row_count)
    old, new = before.duplicate_rows or 0, after.duplicate_rows or 0
    if new > old:
        yield _drift("duplicate_rows", f"Duplicate rows went from {old:,} to {new:,}.", is_breaking=not old)
    if before.bookkeeping_columns and after.alike_rows > max(before.alike_rows, new):
        message = f"Rows that repeat in all but {join_names(after.bookkeeping_columns)} went from {before.alike_rows:,}"
        yield _drift("duplicate_rows", f"{message} to {after.alike_rows:,}.", *after.bookkeeping_columns)
    key = before.pk.columns if before.pk and before.pk.is_unique else next(iter(before.keys), [])
    if key and after.row_count and _is_broken(key, after):
        yield _drift("key_broken", f"{' + '.join(key)} is no longer a key.", *key, is_breaking=True)


def _is_broken(key: list[str], after: Profile) -> bool:
    if after.pk and set(after.pk.columns) == set(key):
        return not after.pk.is_unique
    if any(set(found) <= set(key) for found in after.keys):
        return False
    # A longer key is never sought, so its absence from the list proves nothing.
    return len(key) <= 3 or bool(after.duplicate_rows)


def _relation_drift(before: Profile, after: Profile) -> Iterator[Drift]:
    links = {(one.determinant, one.dependent): one for one in after.dependencies}
    for old in before.dependencies:
        pair = old.determinant, old.dependent
        new = links.get(pair)
        if old.notable and new and new.violating_values > old.violating_values:
            message = f"Values of {pair[0]} with more than one {pair[1]} went from {old.violating_values:,}"
            yield _drift("dependency_broken", f"{message} to {new.violating_values:,}.", *pair)
    formulas = {one.formula: one for one in after.identities}
    for identity in before.identities:
        now = formulas.get(identity.formula)
        if now and now.rows_tested - now.rows_holding > identity.rows_tested - identity.rows_holding:
            message = f"{identity.formula} now fails in {counted(now.rows_tested - now.rows_holding)}."
            yield _drift("identity_broken", message, *identity.columns)
        elif not now and after.row_count and set(identity.columns) <= set(after.by_name):
            yield _drift("identity_broken", f"{identity.formula} no longer holds.", *identity.columns)


def _type_drift(old: ColumnProfile, new: ColumnProfile) -> Iterator[Drift]:
    name = old.name
    if old.landed_type != new.landed_type:
        yield _drift(
            "landed_type", f"{name} lands as {new.landed_type}, not {old.landed_type}.", name, is_breaking=True
        )
    if not (old.distinct_values and new.distinct_values):
        return
    if old.proposed_type != new.proposed_type:
        message = f"{name} now fits {new.proposed_type}, where it fitted {old.proposed_type}."
        yield _drift("proposed_type", message, name, is_breaking=not _can_store(old.proposed_type, new.proposed_type))
    if "text" not in (old.proposed_type, new.proposed_type) and not _formats(old) & _formats(new):
        is_plain_number = new.sum is not None and new.number_format is None and old.number_format is not None
        is_harmless = is_plain_number and old.number_format is not None and old.number_format.decimal == "."
        yield _drift("format", f"{name} is written in another format.", name, is_breaking=not is_harmless)
    elif new.plain_digits > old.plain_digits or new.unwrap_text > old.unwrap_text:
        how = "in digits of another script" if new.plain_digits > old.plain_digits else "wrapped for a spreadsheet"
        yield _drift("format", f"{name} has values {how}.", name, is_breaking=old.proposed_type != "text")


def _content_drift(old: ColumnProfile, new: ColumnProfile) -> Iterator[Drift]:
    name, was, now = old.name, old.missing_pct or 0, new.missing_pct or 0
    if abs(now - was) >= _MISSING_POINTS or (new.missing_count and not old.missing_count):
        message = f"{name} is missing in {counted(new.missing_count or 0)} ({now:.2f}%); before, in {was:.2f}%."
        yield _drift("missing", message, name, is_breaking=now == 100)
    if added := new.placeholders.keys() - old.placeholders.keys():
        message = f"{name} holds a new placeholder in {counted(sum(new.placeholders[text] for text in added))}."
        yield _drift("placeholders", message, name, is_breaking=old.proposed_type != "text")
    if old.role not in ("label", "flag"):
        return
    if (known := _all_values(old)) is not None and (present := _all_values(new)) is not None and present - known:
        yield _drift("new_values", f"{name} has {counted(len(present - known), 'new value')}.", name)
    elif old.distinct_values != new.distinct_values:
        message = f"{name} went from {counted(old.distinct_values or 0, 'distinct value')} to {new.distinct_values:,}."
        yield _drift("distinct_values", message, name)


def _all_values(column: ColumnProfile) -> set[str] | None:
    if column.values is None or len(column.values.top) < (column.distinct_values or 0):
        return None
    return {one.value for one in column.values.top}


def _formats(column: ColumnProfile) -> set[object]:
    readings: list[Reading] | list[ColumnProfile] = column.readings or [column]
    return {(one.date_format, one.number_format) for one in readings}


def _can_store(old: str, new: str) -> bool:
    """Whether the old type can store every value of the new one."""
    wide, narrow = _digits(old), _digits(new)
    if wide and narrow:
        return wide[0] >= narrow[0] and wide[1] >= narrow[1]
    return old == "text" or (old, new) == ("timestamp", "date")


def _digits(silver_type: str) -> tuple[int, int] | None:
    if found := re.fullmatch(r"numeric\(([0-9]+),([0-9]+)\)", silver_type):
        return int(found[1]) - int(found[2]), int(found[2])
    return (_INTEGER_DIGITS[silver_type], 0) if silver_type in _INTEGER_DIGITS else None
