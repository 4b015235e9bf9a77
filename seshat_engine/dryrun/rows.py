"""Real rows, before and after cleaning. They hold values, so they are shown and never stored in the clear.

In each function, `masked` names the source columns whose values are hidden. A sample's `pending` names those
that still await a ruling, as `masked` does for the dry run; it is all of them unless given.
`only` names the columns to read and clean, for a caller that shows a part of a wide table.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from seshat_engine.dryrun import counts
from seshat_engine.dryrun.cache import temporary_cache
from seshat_engine.dryrun.evaluator import Evaluator, SubsetEvaluator, evaluating
from seshat_engine.dryrun.hashing import THROWAWAY_KEY
from seshat_engine.dryrun.joined import plan_for
from seshat_engine.dryrun.output import row_numbers, stored_values
from seshat_engine.dryrun.queries import RowQuery, find_rows
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.dryrun.vectors import Integers, Mark
from seshat_engine.errors import InputError
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.plan import Plan, SilverColumn
from seshat_engine.maps.types import format_value
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.values import clean

MASK = "•••"
MAX_ROWS = 1000

_SEARCHED_ROWS = 50_000  # to find examples of changes; the ledger's counts link to all of them
_EXAMPLE_MARKS = (Mark.FAILED, Mark.LOSSY, Mark.UNMAPPED, Mark.REMAPPED, Mark.FILLED)


class ColumnPair(NamedTuple):
    """A source column, a derived one, or a source column and what it becomes."""

    source: str | None
    silver: str | None

    def __str__(self) -> str:
        return " ".join(filter(None, self))


class CleanedRow(Record):
    number: int  # among the source's rows, from 1
    before: dict[str, str | None]  # by source name, untrimmed
    after: dict[str, str | None] | None  # by silver name; None when the row is dropped
    dropped_by: list[str] = []


class RowPage(Record):
    total: int
    source_columns: list[str]
    silver_columns: list[str]
    rows: list[CleanedRow]


def column_pairs(plan: Plan, sources: Iterable[str]) -> list[ColumnPair]:
    """Every column of the source and of silver: the source's in their order, then the derived ones."""
    kept = {column.source: column.name for column in plan.columns if not column.is_derived}
    derived = [*(one.name for one in plan.columns if one.is_derived), *(one.name for one in plan.numberings)]
    pairs = [ColumnPair(name, kept.pop(name, None)) for name in sources]
    # What is left was unpivoted, and these are the columns as they landed.
    return [*pairs, *(ColumnPair(None, name) for name in (*kept.values(), *derived))]


def sample_rows(
    snapshot: SnapshotFile,
    source_map: SourceMap,
    *,
    masked: Collection[str],
    limit: int = 20,
    pending: Collection[str] | None = None,
    only: Collection[ColumnPair] | None = None,
) -> RowPage:
    """Returns the first rows, with up to half replaced by examples of a filter, or of a change to a column shown."""
    limit = min(max(limit, 0), MAX_ROWS)
    with temporary_cache(), evaluating(mapped_rows(snapshot, source_map.unpivot)) as data:
        view = _MapRows(data, source_map, masked, only, pending)
        start = SubsetEvaluator(data, np.arange(min(data.row_count, _SEARCHED_ROWS)))
        chosen = dict.fromkeys([*islice(view.example_rows(start), limit // 2), *range(min(limit, data.row_count))])
        rows = np.array(sorted(islice(chosen, limit)), np.int64)
        return view.page(rows, data.row_count, start if (rows < start.row_count).all() else None)


def rows_behind(
    snapshot: SnapshotFile,
    source_map: SourceMap,
    query: RowQuery,
    *,
    masked: Collection[str],
    limit: int = 50,
    offset: int = 0,
    only: Collection[ColumnPair] | None = None,
) -> RowPage:
    """Returns a page of the rows behind a count."""
    with temporary_cache(), evaluating(mapped_rows(snapshot, source_map.unpivot)) as data:
        view = _MapRows(data, source_map, masked, only)
        rows = find_rows(data, view.plan, query)
        return view.page(rows[max(offset, 0) :][: min(max(limit, 0), MAX_ROWS)], len(rows))


def rows_at(
    snapshot: SnapshotFile,
    source_map: SourceMap,
    positions: Integers,
    *,
    masked: Collection[str],
    limit: int = 50,
    offset: int = 0,
    only: Collection[ColumnPair] | None = None,
) -> RowPage:
    """Returns a page of the rows at these positions, counted from 0 among the rows that the map is about."""
    with temporary_cache(), evaluating(mapped_rows(snapshot, source_map.unpivot)) as data:
        if len(positions) and positions.max() >= data.row_count:
            raise InputError("These rows were counted in other data, or by another unpivot. Open the newest findings.")
        shown = positions[max(offset, 0) :][: min(max(limit, 0), MAX_ROWS)]
        return _MapRows(data, source_map, masked, only).page(shown, len(positions))


def row_numbered(
    snapshot: SnapshotFile, source_map: SourceMap, number: int, *, masked: Collection[str], only: Collection[ColumnPair]
) -> CleanedRow:
    with evaluating(mapped_rows(snapshot, source_map.unpivot)) as data:
        return _MapRows(data, source_map, masked, only).page(np.array([number - 1]), 1).rows[0]


class _MapRows:
    def __init__(
        self,
        data: Evaluator,
        source_map: SourceMap,
        masked: Collection[str],
        only: Collection[ColumnPair] | None,
        pending: Collection[str] | None = None,
    ) -> None:
        self._data, self._masked = data, frozenset({*masked, *(pending or ())})
        self.plan, _ = plan_for(data.snapshot, source_map, masked=masked if pending is None else pending)
        self.survivors = data.survivors(counts.filters_of(self.plan))
        self._shown = {one.name: one for one in self.plan.columns if self._masked.isdisjoint(one.rule.sources)}
        pairs = column_pairs(self.plan, data.snapshot.positions) if only is None else only
        self._sources, self._silver = {pair.source for pair in pairs}, {pair.silver for pair in pairs}

    def example_rows(self, start: Evaluator) -> Iterator[int]:
        data = self._data
        for _, row_filter in self.plan.filters:
            if row_filter and (rows := data.matches(row_filter)).any():
                yield int(rows.argmax())
        columns = [column for name, column in self._shown.items() if name in self._silver]
        for mark in _EXAMPLE_MARKS:
            for column in columns:
                if (rows := start.vector(column.rule).rows(mark) & self.survivors[: start.row_count]).any():
                    yield int(rows.argmax())

    def page(self, rows: Integers, total: int, start: Evaluator | None = None) -> RowPage:
        """`start` is the table's first rows, if they have been cleaned already and include these."""
        ascending, places = np.unique(rows, return_inverse=True)
        subset, places = (start, rows) if start else (SubsetEvaluator(self._data, ascending), places)
        sources = [source for source in subset.snapshot.positions if source in self._sources]
        columns = [column for column in self.plan.columns if column.name in self._silver]
        before = {source: self._before(subset, source, places) for source in sources}
        after = {column.name: self._after(subset, column, places) for column in columns}
        after |= self._numbers(rows)
        matched = [(name, self._data.matches(one)[rows]) for name, one in self.plan.filters if one]
        page = [
            CleanedRow(
                number=int(row) + 1,
                before={name: cells[place] for name, cells in before.items()},
                after={name: cells[place] for name, cells in after.items()} if self.survivors[row] else None,
                dropped_by=[name for name, matches in matched if matches[place]],
            )
            for place, row in enumerate(rows)
        ]
        return RowPage(total=total, source_columns=list(before), silver_columns=list(after), rows=page)

    def _before(self, data: Evaluator, source: str, rows: Integers) -> list[str | None]:
        cells: list[str | None] = data.raw(source).take(rows).to_pylist()
        return [MASK if clean(cell) else None for cell in cells] if source in self._masked else cells

    def _after(self, data: Evaluator, column: SilverColumn, rows: Integers) -> list[str | None]:
        cells = stored_values(data, column, rows, THROWAWAY_KEY).to_pylist()
        return [None if cell is None else format_value(cell) if column.name in self._shown else MASK for cell in cells]

    def _numbers(self, rows: Integers) -> dict[str, list[str | None]]:
        """The generated row numbers. They are never ordered by a masked column, whose ranks that would reveal."""
        numberings = [one for one in self.plan.numberings if one.name in self._silver]
        if any(column.name not in self._shown for column in self.plan.key or ()):
            return {numbering.name: [MASK] * len(rows) for numbering in numberings}
        shown = tuple(self._shown.values())
        return {
            numbering.name: list(map(str, row_numbers(self._data, self.plan, numbering, shown, THROWAWAY_KEY)[rows]))
            for numbering in numberings
        }
