"""Columns that nearly always hold the same value as an earlier one."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.profile.coded import BLANK, CodedColumn, Mask, encode, sample_rows
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.model import NearCopy

_SAME = 0.95
_SAMPLE, _SAME_IN_SAMPLE = 256, 0.85
_MOST_TRIES = 8  # per column


def find_near_copies(columns: Sequence[MeasuredColumn]) -> list[NearCopy]:
    """Rows where both are blank do not count, or any two sparse columns would be copies."""
    varied = [column for column in columns if column.coded.real_count > 1]
    if len(varied) < 2:
        return []
    rows = sample_rows(len(varied[0].coded.codes), _SAMPLE)
    _, indexes = encode(pa.concat_arrays([one.coded.values.take(one.coded.codes[rows]) for one in varied]))
    sample = indexes.reshape(len(varied), -1)
    found = []
    for index, column in enumerate(varied):
        agreement = (sample[:index] == sample[index]).mean(axis=1)
        likely = np.flatnonzero(agreement >= _SAME_IN_SAMPLE)
        for earlier in likely[np.argsort(-agreement[likely], kind="stable")][:_MOST_TRIES]:
            if copy := _prove(column, varied[earlier]):
                found.append(copy)
                break
    return found


def differing_rows(column: CodedColumn, other: CodedColumn) -> Mask:
    in_other = pc.index_in(column.values, other.values).fill_null(-1).to_numpy()
    rows: Mask = in_other[column.codes] != other.codes
    return rows


def _prove(column: MeasuredColumn, earlier: MeasuredColumn) -> NearCopy | None:
    compared = int(np.count_nonzero((column.coded.codes != BLANK) | (earlier.coded.codes != BLANK)))
    same = compared - int(np.count_nonzero(differing_rows(column.coded, earlier.coded)))
    if same < _SAME * compared:
        return None
    return NearCopy(column=column.name, copy_of=earlier.name, same_rows=same, rows_compared=compared)
