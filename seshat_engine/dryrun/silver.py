"""The silver rows of a map, as a DuckDB relation that lasts as long as its `with` block."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import duckdb
import numpy as np
import pyarrow as pa

from seshat_engine import duck
from seshat_engine.dryrun.counts import filters_of
from seshat_engine.dryrun.evaluator import Evaluator, evaluating
from seshat_engine.dryrun.hashing import THROWAWAY_KEY
from seshat_engine.dryrun.joined import plan_for
from seshat_engine.dryrun.output import row_numbers, stored_values
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.dryrun.vectors import Integers, arrow_type
from seshat_engine.errors import InputError
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.plan import Plan, SilverColumn
from seshat_engine.maps.rules import Numbering
from seshat_engine.progress import SILENT, Progress
from seshat_engine.snapshot import SnapshotFile, field

_BATCH_ROWS = 2**20


@contextmanager
def silver_relation(
    snapshot: SnapshotFile,
    source_map: SourceMap,
    *,
    columns: Sequence[str] | None = None,
    hash_key: bytes = THROWAWAY_KEY,
    progress: Progress = SILENT,
) -> Iterator[duckdb.DuckDBPyRelation]:
    """The surviving rows in source order, under their silver names. Nothing is masked: that is for the caller."""
    snapshot = mapped_rows(snapshot, source_map.unpivot)
    plan, blockers = plan_for(snapshot, source_map)
    if blockers:
        raise InputError(blockers[0].message)
    known = [one.name for one in plan.columns] + [one.name for one in plan.numberings]
    names = list(dict.fromkeys(columns or known))
    with (
        evaluating(snapshot, progress, hash_key) as data,
        duck.connect() as connection,
        duck.interruptible(connection, progress),
    ):
        _load(connection, data, plan, names, hash_key)
        aliases = (duckdb.ColumnExpression(field(place)).alias(name) for place, name in enumerate(names))
        yield connection.table("silver_rows").select(*aliases)


def _load(
    connection: duckdb.DuckDBPyConnection, data: Evaluator, plan: Plan, names: Collection[str], key: bytes
) -> None:
    known: dict[str, SilverColumn | Numbering] = {one.name: one for one in plan.columns}
    known |= {one.name: one for one in plan.numberings}
    if not names or not known.keys() >= set(names):
        raise InputError(f"Silver has no column {quoted(min(set(names) - known.keys(), default=''))}.")
    chosen = [known[name] for name in names]
    rows = np.flatnonzero(data.survivors(filters_of(plan)))
    # A column at a time, so that a table larger than the cache is still read only once.
    for position, column in enumerate(chosen):
        for start in range(0, max(len(rows), 1), _BATCH_ROWS):
            data.report(position, len(chosen))
            values = _values(data, plan, column, rows[start : start + _BATCH_ROWS], key)
            piece = connection.from_arrow(pa.table({field(position): values}))
            (piece.insert_into if start else piece.create)(f"part_{position}")
    parts = " POSITIONAL JOIN ".join(f"part_{position}" for position in range(len(chosen)))
    connection.execute(f"CREATE VIEW silver_rows AS FROM {parts}")


def _values(data: Evaluator, plan: Plan, column: SilverColumn | Numbering, rows: Integers, key: bytes) -> pa.Array:
    if isinstance(column, SilverColumn):
        return stored_values(data, column, rows, key)
    counted = row_numbers(data, plan, column, plan.columns, key)[rows]
    return pa.array(counted.astype(np.int64), mask=counted > column.type.bounds[1]).cast(arrow_type(column.type))
