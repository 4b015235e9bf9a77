"""Finds each row of the new snapshot in the earlier one: by its key and day, and among equal keys by its cells."""

from collections.abc import Iterable
from functools import reduce

import numpy as np
import pyarrow as pa

from seshat_engine.arrivals.mapped import MappedData
from seshat_engine.dryrun.vectors import Groups, Integers, Vector, distinct
from seshat_engine.maps.rules import Rule
from seshat_engine.source import ADDED_COLUMNS

NO_PARTNER = -1


def numbered_together(before: Vector, after: Vector) -> Groups:
    """An id for each earlier row and then each new one. Equal values share one."""
    ids, values = distinct(pa.concat_arrays([before.values, after.values]))
    return Groups(np.concatenate([ids[before.codes], ids[len(before.values) :][after.codes]]), len(values))


def grouped_together(before: MappedData, after: MappedData, columns: Iterable[Rule]) -> Groups:
    parts = (numbered_together(before.data.vector(rule), after.data.vector(rule)) for rule in columns)
    return reduce(Groups.split_by, parts)


def only_grew(before: MappedData, after: MappedData) -> bool:
    """Whether the new rows begin with the earlier ones, in every column that the map reads in both."""
    if before.data.fingerprint == after.data.fingerprint:
        return True
    # Entries are numbered as they first occur, so equal beginnings have equal codes.
    if not (names := _read_in_both(before, after)) or before.row_count > after.row_count:
        return False
    pairs = ((before.data.raw(name), after.data.raw(name)) for name in names)
    return all(
        np.array_equal(old.codes, new.codes[: len(old.codes)]) and old.values.equals(new.values[: len(old.values)])
        for old, new in pairs
    )


def partners_of(before: MappedData, after: MappedData) -> Integers:
    """For each row of `after`, its position in `before`, or NO_PARTNER. No earlier row is used twice."""
    held, partners = before.row_count, np.full(after.row_count, NO_PARTNER, np.int64)
    if not (names := _read_in_both(before, after)):
        return partners
    rows = np.arange(held + after.row_count)
    identity = _identity(before, after)
    keys = grouped_together(before, after, identity) if identity else Groups(np.zeros(len(rows), np.uint8), 1)
    groups = keys
    for name in names:
        old, new = (groups.counts(side)[groups.ids] for side in (rows < held, rows >= held))
        # Cells are compared only where the key leaves a choice.
        is_open = (old > 0) & (new > 0) & ((old + new > 2) | (not identity))
        rows, groups = rows[is_open], Groups(groups.ids[is_open], groups.size)
        if not len(rows):
            break
        cells = numbered_together(before.data.raw(name), after.data.raw(name))
        groups = groups.split_by(Groups(cells.ids[rows], cells.size))
        if identity:
            is_single = groups.counts()[groups.ids] == 2
            _pair_in_order(partners, rows[is_single], Groups(groups.ids[is_single], groups.size), held)
    _pair_in_order(partners, rows, groups, held)
    if identity:
        is_free = np.concatenate([np.ones(held, np.bool_), partners == NO_PARTNER])
        is_free[partners[partners != NO_PARTNER]] = False
        _pair_in_order(partners, np.flatnonzero(is_free), Groups(keys.ids[is_free], keys.size), held)
    return partners


def _identity(before: MappedData, after: MappedData) -> list[Rule]:
    """A row that is sent again comes from another file. One with another day is another row: numbers get reused."""
    if not after.plan.key or before.plan.key != after.plan.key:
        return []
    key = [column.rule for column in after.plan.key if column.rule.sources.isdisjoint(ADDED_COLUMNS)]
    day = after.plan.fact_date if before.days is not None and after.days is not None else None
    return [*key, day.rule] if key and day else key


def _read_in_both(before: MappedData, after: MappedData) -> list[str]:
    shared = [name for name in after.data.snapshot.positions if name in before.data.snapshot.positions]
    read = {name for part in after.plan.walk() for name in part.sources}.difference(ADDED_COLUMNS)
    return [name for name in shared if name in read] or shared


def _pair_in_order(partners: Integers, rows: Integers, groups: Groups, held: int) -> None:
    """Pairs the first new row of each group with its first earlier row, the second with the second, and so on."""
    is_old = rows < held
    old_sizes, new_sizes = groups.counts(is_old), groups.counts(~is_old)
    old, new = (np.flatnonzero(side)[np.argsort(groups.ids[side], kind="stable")] for side in (is_old, ~is_old))
    ids = groups.ids[new]
    places = np.arange(len(new)) - (np.cumsum(new_sizes) - new_sizes)[ids]
    has_one = places < old_sizes[ids]
    partners[rows[new[has_one]] - held] = rows[old[((np.cumsum(old_sizes) - old_sizes)[ids] + places)[has_one]]]
