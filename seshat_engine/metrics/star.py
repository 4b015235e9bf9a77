"""Evaluates columns as the gold star would show them, for every source row. It shares the dry run's cache."""

import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun.cache import ARRAYS
from seshat_engine.dryrun.comparing import compare
from seshat_engine.dryrun.counts import Filters, filters_of
from seshat_engine.dryrun.dimensions import member_values
from seshat_engine.dryrun.evaluator import Evaluator, evaluating
from seshat_engine.dryrun.joined import OtherTable, joined
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.dryrun.vectors import Groups, Integers, Mark, Mask, Vector, distinct, marked
from seshat_engine.errors import InputError
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.plan import PlannedDimension, SilverColumn, resolve
from seshat_engine.maps.rules import Rule, parts_of
from seshat_engine.maps.types import Constant
from seshat_engine.metrics.definitions import COMPARISONS, Clause
from seshat_engine.metrics.fields import Fields, LookedUpMap
from seshat_engine.progress import SILENT, Progress
from seshat_engine.snapshot import SnapshotFile

UNKNOWN = Mark.NULL | Mark.SENTINEL
NO_DAY = -(10**8)  # far enough from every real day that no shift brings it into a range

_EPOCH = date(1970, 1, 1).toordinal()
_MAX_MASKS = 8  # each costs a byte a row


@dataclass(frozen=True)
class _StarColumn:
    """All that a column of the star depends on, and therefore its cache key."""

    rule: Rule
    dimension: PlannedDimension | None  # the dimension whose members it describes
    dated_by: Rule | None
    filters: Filters
    zone: str
    sentinel: Constant | None  # the evaluator does not mark one that is taken from another table


@contextmanager
def star_of(snapshot: SnapshotFile, source_map: SourceMap, progress: Progress = SILENT) -> Iterator["StarRows"]:
    with evaluating(mapped_rows(snapshot, source_map.unpivot), progress) as data:
        yield StarRows(data, source_map)


def sources_read(rules: object) -> set[str]:
    """The source columns that these rules need, even those whose values do not show, such as a hashed one."""
    return {name for part in parts_of(rules) for name in part.sources}


class StarRows:
    def __init__(self, data: Evaluator, source_map: SourceMap) -> None:
        tables = joined(data.snapshot).tables.items()
        others = {name: LookedUpMap(one.source_map, one.masked) for name, one in tables if isinstance(one, OtherTable)}
        self.data, self.source_map, self.fields = data, source_map, Fields(source_map, looked_up=others)
        # Planned as it was approved, whatever columns the snapshot has: `try_map` says whether its rows can be used.
        self.plan, blockers = resolve(source_map, [column.source_name for column in source_map.columns])
        if blockers:
            raise InputError(f"The approved map cannot run. {blockers[0].message}")
        self.survivors = data.survivors(filters_of(self.plan))
        # A shared dimension's key is its owner's too, so a row with no match has none.
        shared = (column for one in self.plan.dimensions if one.owner for column in one.key)
        self._columns = {column.name: column for column in (*self.plan.columns, *shared)}
        self._masks: dict[str, Mask] = {}  # a dashboard's cards test the same few clauses again and again

    def column(self, name: str) -> Vector:
        return _star_vector(self.data, self._spec(name))

    def scale(self, name: str) -> int:
        return self._columns[name].rule.type.scale

    def members(self, name: str) -> tuple[Groups, pa.Array]:
        """Groups the rows by value, and gives each group's value. NULLs and sentinels form one NULL group."""
        vector = _by_value(self.data, self._spec(name))
        return Groups(vector.codes, len(vector.values)), vector.values

    def days(self, name: str) -> Integers:
        """Each row's day as an ordinal."""
        return _ordinals(self.data, self._spec(name))

    def where(self, clauses: Iterable[Clause]) -> Mask:
        return reduce(operator.and_, map(self._cached_test, clauses), np.ones(self.data.row_count, np.bool_))

    def missing_for(self, name: str) -> list[str]:
        """The source columns that it is made from, or that tell its dimension's members apart, and that are gone."""
        column = self._columns[name]
        dimension = self._dimension_of(column)
        needed = sources_read([one.rule for one in (column, *(dimension.key if dimension else ()))])
        return sorted(needed - self.data.snapshot.positions.keys())

    def _dimension_of(self, column: SilverColumn) -> PlannedDimension | None:
        own = (one for one in self.plan.dimensions if not one.owner)
        return next((one for one in own if column in (*one.key[1:], *one.others)), None)

    def _spec(self, name: str) -> _StarColumn:
        if missing := self.missing_for(name):
            raise InputError(f"This needs {name}, and the data has no column {' or '.join(map(quoted, missing))}.")
        column, plan, field = self._columns[name], self.plan, self.fields.by_name.get(name)
        written = next(one for one in self.source_map.silver_columns if one.silver_name == name)
        return _StarColumn(
            rule=column.rule,
            dimension=self._dimension_of(column),
            dated_by=plan.fact_date.rule if plan.fact_date else None,
            filters=filters_of(plan),
            zone=written.time_zone or "UTC",
            sentinel=field.sentinel if field and field.taken_from else None,
        )

    def _cached_test(self, clause: Clause) -> Mask:
        if (key := clause.model_dump_json()) not in self._masks:
            if len(self._masks) == _MAX_MASKS:
                del self._masks[next(iter(self._masks))]
            self._masks[key] = self._test(clause)
        return self._masks[key]

    def _test(self, clause: Clause) -> Mask:
        vector = self.column(clause.column)
        known = ~vector.entries(UNKNOWN)
        if not clause.values:
            return (known if clause.test == "known" else ~known)[vector.codes]
        field, (test, negate) = self.fields[clause.column], COMPARISONS[clause.test]
        values = [field.constant(value) for value in clause.values]
        if test == "equals":  # takes several values, may match the sentinel, and if negated includes NULLs
            equal: Mask = np.any([compare(vector, field.type, test, value) for value in values], axis=0)
            return (~equal if negate else equal)[vector.codes]
        return (compare(vector, field.type, test, values[0], negate=negate) & known)[vector.codes]


@ARRAYS.cached
def _by_value(data: Evaluator, spec: _StarColumn) -> Vector:
    vector = _star_vector(data, spec)
    ids, values = distinct(pc.if_else(vector.entries(UNKNOWN), None, vector.values))
    return Vector.of(ids[vector.codes], values)


@ARRAYS.cached
def _ordinals(data: Evaluator, spec: _StarColumn) -> Integers:
    vector = _star_vector(data, spec)
    ordinals = vector.values.cast(pa.int32()).fill_null(0).to_numpy() + _EPOCH
    # A time zone can push the calendar's first or last moment over its edge.
    days: Integers = np.where(vector.entries(UNKNOWN), NO_DAY, ordinals.clip(1, date.max.toordinal()))[vector.codes]
    return days


@ARRAYS.cached
def _star_vector(data: Evaluator, spec: _StarColumn) -> Vector:
    rule, vector = spec.rule, data.vector(spec.rule)
    if spec.dimension:
        vector = member_values(data, rule, spec.dimension, spec.dated_by, spec.filters)
    if spec.sentinel is not None:
        is_sentinel = compare(vector, rule.type, "equals", spec.sentinel)
        vector = Vector.of(vector.codes, vector.values, vector.marks | marked(is_sentinel, Mark.SENTINEL))
    if rule.type.has_day:
        moments = vector.values
        if rule.type.kind == "timestamptz":
            moments = pc.local_timestamp(moments.cast(pa.timestamp("us", spec.zone)))
        vector = Vector.of(vector.codes, moments.cast(pa.date32()), vector.marks)
    return vector
