"""Pairs each row with at most one row of another table, and takes that row's values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun.vectors import Groups, Integers, Mark, Mask, Vector, distinct, narrow

NO_ROW = -1
_ANY_NUMBER = pa.decimal256(76, 38)

Pair = tuple[Vector, Vector]  # ours, and theirs


@dataclass(frozen=True)
class MatchedRows:
    their_rows: Integers  # for each of our rows; the first, where several match
    is_ambiguous: Mask
    surplus_rows: int  # of theirs, beyond the first with each key

    @property
    def nbytes(self) -> int:
        return int(self.their_rows.nbytes + self.is_ambiguous.nbytes)

    @property
    def is_unmatched(self) -> Mask:
        unmatched: Mask = self.their_rows == NO_ROW
        return unmatched


def matched_rows(equal: Sequence[Pair], as_of: Pair | None, their_survivors: Mask) -> MatchedRows:
    """Our rows and theirs are numbered together, so that equal keys get one number and a search pairs them."""
    pairs = [*equal, *([as_of] if as_of else [])]
    ours = np.flatnonzero(~np.logical_or.reduce([one.rows(Mark.NULL) for one, _ in pairs]))
    theirs = np.flatnonzero(their_survivors & ~np.logical_or.reduce([one.rows(Mark.NULL) for _, one in pairs]))
    keys = Groups(np.zeros(len(ours) + len(theirs), np.uint8), 1)
    for place, pair in enumerate(equal):
        part = _numbered(pair, ours, theirs, in_order=False)
        keys = keys.split_by(part) if place else part
    moments = _numbered(as_of, ours, theirs, in_order=True) if as_of else None
    places = keys.ids.astype(np.int64) * moments.size + moments.ids if moments else keys.ids
    known, firsts, counts = np.unique(places[len(ours) :], return_index=True, return_counts=True)

    if moments:
        found = np.searchsorted(known, places[: len(ours)], side="right") - 1
        found[np.append(known // moments.size, NO_ROW)[found] != keys.ids[: len(ours)]] = NO_ROW
    else:
        by_key = np.full(keys.size, NO_ROW)
        by_key[known] = np.arange(len(known))
        found = by_key[places[: len(ours)]]

    row_count = len(pairs[0][0].codes)
    their_rows, is_ambiguous = np.full(row_count, NO_ROW, np.int64), np.zeros(row_count, np.bool_)
    their_rows[ours], is_ambiguous[ours] = np.append(theirs[firsts], NO_ROW)[found], np.append(counts > 1, False)[found]
    return MatchedRows(
        their_rows.astype(np.min_scalar_type(-len(their_survivors) - 1)), is_ambiguous, len(theirs) - len(known)
    )


def taken(theirs: Vector, matched: MatchedRows, value_type: pa.DataType) -> Vector:
    """What happened to a value on its way to the other table's silver is that table's business, so it has no marks."""
    values = pa.concat_arrays([_cast(theirs.values, value_type), pa.nulls(1, value_type)])
    codes = narrow(np.append(theirs.codes.astype(np.int64), len(theirs.values)), len(values))
    return Vector.of(codes[matched.their_rows], values)


def _numbered(pair: Pair, ours: Integers, theirs: Integers, *, in_order: bool) -> Groups:
    """An id for each of our rows and then each of theirs."""
    left, right = pair
    common = left.values.type
    if common != right.values.type:
        common = pa.timestamp("us") if pa.types.is_temporal(common) else _ANY_NUMBER
    values = pa.concat_arrays([left.values.cast(common), right.values.cast(common)])
    ids = pc.rank(values, tiebreaker="dense").to_numpy().astype(np.int64) if in_order else distinct(values)[0]
    our_ids, their_ids = ids[: len(left.values)], ids[len(left.values) :]
    return Groups(np.concatenate([our_ids[left.codes[ours]], their_ids[right.codes[theirs]]]), len(values) + 1)


def _cast(values: pa.Array, value_type: pa.DataType) -> pa.Array:
    """Arrow refuses a cast between number types that could lose digits, even where these values would not."""
    return values if values.type == value_type else values.cast(_ANY_NUMBER).cast(value_type)
