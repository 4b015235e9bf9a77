"""Changes between two snapshots, revisions or contracts, each with its class. No change names a value."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from typing import Literal

from seshat_engine.changes.contracts import ContractField, SourceContract
from seshat_engine.changes.form_records import FormRecord, form_field, is_blank, required_text
from seshat_engine.changes.lineage import Lineage, source_id
from seshat_engine.changes.lookup_differences import LookupChange, lookup_changes
from seshat_engine.changes.reach import reach_of
from seshat_engine.maps.differences import MEANING_KEYS, changed_keys
from seshat_engine.maps.document import Column, SourceMap, Unpivot
from seshat_engine.maps.plan import Plan, resolve
from seshat_engine.maps.renaming import renamed_map
from seshat_engine.maps.types import parse_type
from seshat_engine.plurals import join_names
from seshat_engine.profile.drift import find_drift
from seshat_engine.profile.model import Profile
from seshat_engine.profile.renaming import renamed_profile
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint

ChangeClass = Literal[
    "additive", "restrictive", "rename", "type_or_precision", "semantic", "key", "time_zone", "deletion", "backfill"
]
_CLASSES: dict[str, ChangeClass] = {
    "first_release": "additive",
    "column_added": "additive",
    "field_added": "additive",
    "lookup_added": "additive",
    "promise_added": "restrictive",
    "match_required": "restrictive",
    "filter_added": "restrictive",
    "column_renamed": "rename",
    "field_renamed": "rename",
    "type_change": "type_or_precision",
    "precision_change": "type_or_precision",
    "meaning_change": "semantic",
    "terms_change": "semantic",
    "key_change": "key",
    "time_zone_change": "time_zone",
    "column_removed": "deletion",
    "field_removed": "deletion",
    "lookup_removed": "deletion",
    "rows_removed": "deletion",
    "backfill": "backfill",
}
_KIND_BY_DRIFT = {
    "column_unreadable": "column_removed",
    "landed_type": "type_change",
    "format": "meaning_change",
    "placeholders": "meaning_change",
    "new_values": "meaning_change",
    "identity_broken": "meaning_change",
    "key_broken": "key_change",
}
_UNTESTED = ("cadence", "replay", "retention", "access", "fixture")  # terms that no row can break


class RenameRuling(FormRecord):
    old: str = required_text("Column that vanished")
    new: str = form_field("It is now called", "Leave blank if it is simply gone.")
    by: str
    on: date


class ClassifiedChange(Record):
    kind: str
    change_class: ChangeClass
    subject: str  # a field of the lineage, or empty for every row of the table
    message: str
    others: list[str] = []  # the further fields of a key or a formula
    reaches: list[str] = []
    found_in: Literal["source", "map", "contract", "latest_snapshot"] = "map"

    @property
    def is_breaking(self) -> bool:
        return self.change_class != "additive"

    @property
    def fields(self) -> list[str]:
        """Those that it is about, and those that it reaches."""
        return [self.subject, *self.others, *self.reaches]

    @property
    def full_message(self) -> str:
        """The message, prefixed if it is about the latest snapshot, for lists that do not show `found_in`."""
        return f"In the latest snapshot: {self.message}" if self.found_in == "latest_snapshot" else self.message


def between_snapshots(before: Profile, after: Profile, rulings: Sequence[RenameRuling] = ()) -> list[ClassifiedChange]:
    gone = [name for name in before.by_name if name not in after.by_name]
    new = [name for name in after.by_name if name not in before.by_name]
    renamed = _renames(before.by_name, after.by_name, rulings)
    before = renamed_profile(before, renamed)
    found = [_change("column_renamed", source_id(old), f"{old} is now called {name}.") for old, name in renamed.items()]
    found += [_change("column_removed", source_id(name), f"{name} is gone.") for name in gone if name not in renamed]
    found += [_change("column_added", source_id(n), f"{n} is new.") for n in new if n not in renamed.values()]
    for drift in find_drift(before, after):
        name = drift.columns[0] if drift.columns else ""
        if drift.kind == "proposed_type" and drift.is_breaking:
            kind = _type_kind(before.by_name[name].proposed_type, after.by_name[name].proposed_type)
            found.append(_change(kind, source_id(name), drift.message))
        elif drift.kind in _KIND_BY_DRIFT:
            found.append(_change(_KIND_BY_DRIFT[drift.kind], source_id(name), drift.message, drift.columns[1:]))
    if lost := max((before.row_count or 0) - (after.row_count or 0), 0):
        found.append(_change("rows_removed", "", f"The table is shorter by {lost:,} of {before.row_count:,} rows."))
    starts = {one.column: one.earliest for one in before.freshness[:1]}
    if any(one.earliest < starts.get(one.column, date.min) for one in after.freshness):
        found.append(_change("backfill", "", "The table now reaches further back in time."))
    return found_in("source", found)


def found_in(place: str, changes: Iterable[ClassifiedChange]) -> list[ClassifiedChange]:
    return [change.model_copy(update={"found_in": place}) for change in changes]


def _renames(before: Collection[str], after: Collection[str], rulings: Sequence[RenameRuling]) -> dict[str, str]:
    """Maps old column names to new. Only a person's ruling makes a rename, and the latest ruling wins."""
    latest = {ruling.old: ruling.new for ruling in rulings}
    gone, new = {*before} - {*after}, {*after} - {*before}
    return {old: name for old, name in latest.items() if old in gone and name in new}


def _with_new_names(names: Iterable[str], renamed: dict[str, str]) -> list[str]:
    return [renamed.get(name, name) for name in names]


def between_revisions(
    before: Blueprint | None,
    after: Blueprint,
    rulings: Sequence[RenameRuling] = (),
    relied_on: Iterable[LookupChange] = (),
) -> list[ClassifiedChange]:
    """Lists the changes in the source and in the map. With no `before`, reports a first release.

    `relied_on` are the changes in the rules of the tables that it looks up.
    """
    if before is None:
        tables = ", ".join(table.label for table in after.targets)
        return [_change("first_release", "", f"This is the first release. It adds {tables}.")]
    earlier = renamed_map(before.source_map, _renames(before.profile.by_name, after.profile.by_name, rulings))
    plan, _ = resolve(earlier, [column.source_name for column in earlier.columns])
    in_map = [*map(_of_lookup, (*lookup_changes(earlier, after), *relied_on)), *_row_changes(earlier, after.source_map)]
    moved, columns = {}, after.source_map.by_source()
    for old in earlier.kept:
        new = columns.get(old.source_name)
        if new and new.is_kept:
            in_map += _column_changes(old, new, f"{after.silver.label}.{new.rename_to}") if new != old else ()
            moved[old.rename_to or ""] = new.rename_to or ""
    in_map += [*_derived_changes(plan, after), *_table_changes(before, after, moved)]
    moving = (one for one in in_map if one.kind != "match_required")  # that stops a build, and changes no row
    if any(one.change_class not in ("additive", "rename", "deletion") for one in moving):
        in_map.append(_change("backfill", "", "The SQL rebuilds every row, so figures already reported may change."))
    return between_snapshots(before.profile, after.profile, rulings) + in_map


def between_contracts(
    before: SourceContract, after: SourceContract, rulings: Sequence[RenameRuling] = ()
) -> list[ClassifiedChange]:
    """Lists the changes to the contract's promises and terms, which a map does not show."""
    renamed = _renames([one.name for one in before.fields], [one.name for one in after.fields], rulings)
    earlier = {renamed.get(field.name, field.name): field for field in before.fields}
    found = [
        one for field in after.fields if field.name in earlier for one in _field_changes(earlier[field.name], field)
    ]
    if _with_new_names(before.key, renamed) != after.key:
        found.append(_change("key_change", "", f"The contract's key is now {', '.join(after.key) or 'blank'}."))
    # Loosening a term makes a breach go away, which the approver has to see.
    for (title, was), (_, now) in zip(*(one.terms.titled(without=_UNTESTED) for one in (before, after)), strict=True):
        if was != now and not is_blank(was):
            shown = "nothing" if is_blank(now) else now
            found.append(_change("terms_change", "", f"The contract's term “{title}” goes from “{was}” to “{shown}”."))
    return found_in("contract", found)


def with_downstream(changes: Sequence[ClassifiedChange], *states: tuple[Blueprint, Lineage]) -> list[ClassifiedChange]:
    """Adds the fields downstream of each change. Pass both revisions: a removed field is only in the earlier."""
    reached = []
    for change in changes:
        subjects = [change.subject, *change.others] if change.subject else []
        ids = (name for state in states for name in reach_of(subjects, *state, is_key=change.change_class == "key"))
        reached.append(change.model_copy(update={"reaches": list(dict.fromkeys(ids))}))
    return reached


def _change(kind: str, subject: str, message: str, other_columns: Sequence[str] = ()) -> ClassifiedChange:
    others = [source_id(name) for name in other_columns]
    return ClassifiedChange(kind=kind, change_class=_CLASSES[kind], subject=subject, message=message, others=others)


def _of_lookup(change: LookupChange) -> ClassifiedChange:
    subject, *others = change.subjects or [""]
    return _change(change.kind, subject, change.message).model_copy(update={"others": others})


def _type_kind(old: str | None, new: str | None) -> str:
    are_numbers = all(kind and kind.is_number for kind in (parse_type(old), parse_type(new)))
    return "precision_change" if are_numbers else "type_change"


def _column_changes(old: Column, new: Column, subject: str) -> Iterator[ClassifiedChange]:
    name, changed = new.rename_to, changed_keys(old.to_plain(), new.to_plain())
    if parse_type(old.silver_type) != parse_type(new.silver_type):
        message = f"{name} goes from {old.silver_type} to {new.silver_type}."
        yield _change(_type_kind(old.silver_type, new.silver_type), subject, message)
    if "time_zone" in changed:
        message = f"{name} is read in {new.time_zone or 'no time zone'}, not {old.time_zone or 'none'}."
        yield _change("time_zone_change", subject, message)
    if moved := [words for key, words in MEANING_KEYS.items() if key in changed]:
        yield _change("meaning_change", subject, f"{name} changes its {', '.join(moved)}.")


def _row_changes(before: SourceMap, after: SourceMap) -> Iterator[ClassifiedChange]:
    old, new = ({one.id: one.what_runs for one in m.row_filters} for m in (before, after))
    for filter_id, rule in new.items():
        if rule not in old.values():
            yield _change("filter_added", "", f"Filter {filter_id} drops rows by a new rule.")
    for filter_id, rule in old.items():
        if rule not in new.values():
            yield _change("meaning_change", "", f"The earlier rule of filter {filter_id} no longer drops rows.")
    yield from _unpivot_changes(before.unpivot, after.unpivot)
    keys = [[one.source_name for one in m.key_columns] for m in (before, after)]
    if keys[0] != keys[1] or len(before.meta.primary_key) != len(after.meta.primary_key):
        yield _change("key_change", "", f"The key is now {', '.join(after.meta.primary_key)}.")


def _unpivot_changes(before: Unpivot | None, after: Unpivot | None) -> Iterator[ClassifiedChange]:
    old, new = (one.columns if one else [] for one in (before, after))
    if added := join_names(name for name in new if name not in old):
        yield _change("meaning_change", "", f"The cells of {added} are now unpivoted into rows.")
    if removed := join_names(name for name in old if name not in new):
        yield _change("rows_removed", "", f"The cells of {removed} are no longer unpivoted into rows.")


def _derived_changes(before: Plan, after: Blueprint) -> Iterator[ClassifiedChange]:
    earlier = {column.name: column for column in before.columns}
    for column in after.plan.columns:
        old = earlier.get(column.name)
        if old and old.rule != column.rule and (old.is_derived or column.is_derived or old.source != column.source):
            is_retyped = old.rule.type != column.rule.type
            kind = _type_kind(str(old.rule.type), str(column.rule.type)) if is_retyped else "meaning_change"
            yield _change(kind, f"{after.silver.label}.{column.name}", f"{column.name} is worked out another way.")
    dimensions = {rule.name: rule for rule in before.dimensions}
    for table, rule in after.dimensions.items():
        if (was := dimensions.get(rule.name)) and [c.source for c in was.key] != [c.source for c in rule.key]:
            yield _change("key_change", f"{table.label}.{table.key[0]}", f"{table.label} has another natural key.")
        if was and was.owner != rule.owner:
            message = f"{table.label} now has the members of {rule.owner or after.table_id}."
            yield _change("meaning_change", f"{table.label}.{table.key[0]}", message)
        if was and was.remedy != rule.remedy:
            for column in rule.others:
                message = f"{table.label} keeps another {column.name} where a member has several."
                yield _change("meaning_change", f"{table.label}.{column.name}", message)


def _table_changes(before: Blueprint, after: Blueprint, moved: dict[str, str]) -> Iterator[ClassifiedChange]:
    """Lists the fields added, removed and renamed. A column whose silver name changed counts as renamed.

    Gold copies silver, so a change to both is listed once, under silver, and reaches gold through the lineage.
    """
    old, new = ([(t.label, name) for t in (one.silver, *one.gold) for name in t.columns] for one in (before, after))
    kept, taken = set(new), set(old)
    found = []
    for table, name in old:
        if (table, now := moved.get(name, name)) in kept and now != name:
            taken.add((table, now))
            found.append(("field_renamed", table, name, f"is now called {now}"))
        elif (table, name) not in kept:
            found.append(("field_removed", table, name, "is no longer built"))
    found += [("field_added", table, name, "is new") for table, name in new if (table, name) not in taken]
    silver = {before.silver.label, after.silver.label}
    in_silver = {(kind, name) for kind, table, name, _ in found if table in silver}
    for kind, table, name, what in found:
        if table in silver or (kind, name) not in in_silver:
            yield _change(kind, f"{table}.{name}", f"{table}.{name} {what}.")


def _field_changes(old: ContractField, new: ContractField) -> Iterator[ClassifiedChange]:
    subject = source_id(new.name)
    limits = [(old.minimum, new.minimum), (old.maximum, new.maximum), (old.allowed, new.allowed)]
    flags = [
        (getattr(old, name), getattr(new, name))
        for name in ("required", "is_unique", "excludes_minimum", "excludes_maximum")
    ]
    moved = [was for was, now in [*limits, *flags] if was != now]
    if moved and not any(moved):
        yield _change("promise_added", subject, f"The contract allows less in {new.name}.")
    elif moved or (old.unit and old.unit != new.unit):
        yield _change("meaning_change", subject, f"The contract changes what {new.name} may hold.")
    if old.time_zone and old.time_zone != new.time_zone:
        yield _change("time_zone_change", subject, f"The contract gives {new.name} another time zone.")
