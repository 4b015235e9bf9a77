"""The rules that compare a row with the others of its key: the latest row, and the share of an amount."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from seshat_engine.dryrun.arithmetic import Fractions, units
from seshat_engine.dryrun.vectors import Groups, Integers, Mark, Mask, Vector, arrow_type, encode, marked, narrow
from seshat_engine.maps.types import SilverType


@dataclass(frozen=True)
class LatestRows:
    superseded: Mask
    tied: Mask  # the last rows of each key whose last rows differ
    unfit: Mask  # rows that cannot be placed among their key's others, since a value did not cast

    @property
    def nbytes(self) -> int:
        return 3 * len(self.superseded)


def keys_of(per: Sequence[Vector], groups: Groups) -> Integers:
    """A number for each row, which the rows of one key share. A row with no key at all gets its own."""
    has_none = np.logical_and.reduce([part.rows(Mark.NULL) for part in per])
    return np.where(has_none, groups.size + np.arange(len(groups.ids)), groups.ids)


def latest_rows(keys: Integers, by: Sequence[Vector], is_unfit: Mask, is_copy: Mask) -> LatestRows:
    """Of exact copies the first stays, as it does where duplicates are dropped."""
    is_last = np.ones(len(keys), np.bool_)
    size = int(keys.max(initial=0)) + 1
    for vector in by:
        ranks = np.where(is_last & ~vector.rows(Mark.NULL), vector.ranks(), 0)
        highest = np.zeros(size, np.int64)
        np.maximum.at(highest, keys, ranks)
        is_last &= ranks == highest[keys]
    rows = np.flatnonzero(is_last)
    superseded = np.ones(len(keys), np.bool_)
    superseded[rows[np.unique(keys[rows], return_index=True)[1]]] = False
    versions = np.bincount(keys[is_last & ~is_copy], minlength=size)
    return LatestRows(superseded, is_last & (versions[keys] > 1), is_unfit & (np.bincount(keys)[keys] > 1))


def shares(
    keys: Integers,
    survivors: Mask,
    amount: Vector,
    weight: Vector | None,
    order: Sequence[Vector],
    types: tuple[SilverType, SilverType],
) -> Vector:
    """`types` are the amount's and the share's.

    Where no surviving row has a key's amount, its dropped rows share it, so that the ledger shows what leaves.
    """
    amount_type, share_type = types
    stays = np.bincount(keys, survivors & ~amount.rows(Mark.NULL))[keys] > 0
    rows, keys = np.flatnonzero(survivors | ~stays), 2 * keys.astype(np.int64) + survivors
    rows = rows[np.lexsort([*(one.ranks()[rows] for one in reversed(order)), keys[rows]])]
    _, starts, groups = np.unique(keys[rows], return_index=True, return_inverse=True)

    # The amount may be given on only some of a key's rows.
    own, ranks = amount.take(rows), np.where(amount.rows(Mark.NULL), 0, amount.ranks())[rows]
    givers = np.lexsort([-ranks, groups])[starts][groups]
    differs = np.bincount(groups, (ranks > 0) & (ranks != ranks[givers]))[groups] > 0
    whole = Fractions.of(own.take(givers), amount_type)

    weights = units(weight.take(rows)).astype(object) if weight else np.zeros(len(rows), object)
    weights = np.where(_totals(weights, starts)[groups] == 0, 1, weights)
    through = np.cumsum(weights)
    through = through - (through - weights)[starts][groups]
    total = _totals(weights, starts)[groups]

    def rounded(running: Integers) -> Fractions:
        return whole.apply("multiply", Fractions.compact(running, total)).rounded_to(share_type.scale)

    values, overflows, _ = rounded(through).apply("subtract", rounded(through - weights)).rounded(share_type, len(rows))
    *_, lossy = Fractions.of(own, amount_type).rounded(share_type, len(rows))
    marks = marked(overflows, Mark.FAILED) | marked(lossy, Mark.LOSSY) | marked(differs, Mark.COLLIDES)
    return _spread_over(len(keys), rows, encode([values], arrow_type(share_type)), marks)


def _totals(weights: Integers, starts: Integers) -> Integers:
    return np.add.reduceat(weights, starts) if len(starts) else weights


def _spread_over(row_count: int, rows: Integers, found: Vector, marks: Integers) -> Vector:
    """A vector of all rows, from the values and marks of some. The others are NULL."""
    pairs, places = np.unique(found.codes.astype(np.int64) * 256 + marks, return_inverse=True)
    codes = np.full(row_count, len(pairs))
    codes[rows] = places
    values = pa.concat_arrays([found.values.take(pairs // 256), pa.nulls(1, found.values.type)])
    return Vector.of(narrow(codes, len(values)), values, np.append(pairs % 256, 0).astype(np.uint8))
