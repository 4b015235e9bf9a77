"""The last stage of silver, which no count depends on: hashed columns and generated row numbers."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun.cache import ARRAYS
from seshat_engine.dryrun.counts import Filters, filters_of
from seshat_engine.dryrun.evaluator import Evaluator
from seshat_engine.dryrun.hashing import hashed
from seshat_engine.dryrun.vectors import Groups, Integers, Mark, narrow
from seshat_engine.maps.plan import Plan, SilverColumn
from seshat_engine.maps.rules import Numbering


@dataclass(frozen=True)
class _RowNumbers:
    """For each source row, from 1; 0 where it is dropped."""

    surrogate: Integers
    occurrence: Integers

    @property
    def nbytes(self) -> int:
        return int(self.surrogate.nbytes + self.occurrence.nbytes)


def stored_values(data: Evaluator, column: SilverColumn, rows: Integers, hash_key: bytes) -> pa.Array:
    vector = data.vector(column.rule)
    if not column.is_hashed or column.rule.type.kind != "text":
        return vector.take(rows)
    entries, codes = np.unique(vector.codes[rows], return_inverse=True)
    return hashed(vector.values.take(entries), vector.entries(Mark.SENTINEL)[entries], hash_key).take(codes)


def row_numbers(
    data: Evaluator, plan: Plan, numbering: Numbering, tiebreak: tuple[SilverColumn, ...], hash_key: bytes
) -> Integers:
    key = plan.key or ()
    order = _number_rows(data, key, tuple(one for one in tiebreak if one not in key), filters_of(plan), hash_key)
    return {"surrogate": order.surrogate, "occurrence": order.occurrence}[numbering.kind]


@ARRAYS.cached
def _number_rows(
    data: Evaluator, key: tuple[SilverColumn, ...], others: tuple[SilverColumn, ...], filters: Filters, hash_key: bytes
) -> _RowNumbers:
    rows = np.flatnonzero(data.survivors(filters))
    keys = _ranked_groups(data, key, rows, hash_key)
    sizes = keys.counts()
    is_repeated = sizes[keys.ids] > 1
    tiebreaks = np.zeros(len(rows), np.int64)
    if is_repeated.any():
        tiebreaks[is_repeated] = _ranked_groups(data, others, rows[is_repeated], hash_key).ids
    order = np.argsort(keys.ids.astype(np.int64) * (len(rows) + 1) + tiebreaks, kind="stable")
    surrogate, occurrence = (np.zeros(data.row_count, np.min_scalar_type(len(rows))) for _ in range(2))
    places = np.arange(1, len(rows) + 1)
    surrogate[rows[order]] = places
    occurrence[rows[order]] = places - (np.cumsum(sizes) - sizes)[keys.ids[order]]
    return _RowNumbers(surrogate, occurrence)


def _ranked_groups(data: Evaluator, columns: tuple[SilverColumn, ...], rows: Integers, hash_key: bytes) -> Groups:
    """Groups whose ids rise with the columns' values, NULL last."""
    groups = Groups(np.zeros(len(rows), np.uint8), 1)
    for column in columns:
        if groups.size >= len(rows):
            break
        vector = data.vector(column.rule)
        if column.is_hashed:
            values, codes = stored_values(data, column, rows, hash_key), np.arange(len(rows))
        else:
            values, codes = vector.values, vector.codes[rows]
        ranks = narrow(pc.rank(values, tiebreaker="dense").to_numpy().astype(np.int64), len(values) + 1)
        groups = groups.split_by(Groups(ranks[codes], len(values) + 1))
    return groups
