"""Finds differences between the files that were combined into one table."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
import pyarrow.compute as pc

from seshat_engine.profile.coded import BLANK, encode
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.model import PartDifference
from seshat_engine.profile.text_patterns import TextPatterns
from seshat_engine.source import ADDED_COLUMNS, SourcePart

_BLANK_GAP = 0.3
_MOST_CATEGORIES = 30
_FEWEST_ROWS_PER_CATEGORY = 10
NEWEST_FILES = 100  # each takes a pass over the values of every column


def find_part_differences(columns: Sequence[MeasuredColumn], parts: Sequence[SourcePart]) -> list[PartDifference]:
    if len(parts) < 2:
        return []
    bounds = list(pairwise(accumulate((part.row_count for part in parts), initial=0)))
    return [
        PartDifference(part=part.name, column=column.name, message=message)
        for column in columns
        if column.role != "loader" and column.name not in ADDED_COLUMNS
        for part, message in _differences(column, parts, bounds)
    ]


def _differences(
    column: MeasuredColumn, parts: Sequence[SourcePart], bounds: list[tuple[int, int]]
) -> Iterator[tuple[SourcePart, str]]:
    coded, texts = column.coded, TextPatterns(column.coded)
    # Shapes with runs collapsed, so that 9.99 and 999.99 are written alike.
    _, style_of_shape = encode(pc.replace_substring_regex(texts.shapes, r"(9)9*|(A)A*|(a)a*", r"\1\2\3"))
    style = style_of_shape[texts.shape_of_value]
    absent_rows = sum(part.row_count for part in parts if column.name in part.absent_columns)
    for part, (start, end) in zip(parts[-NEWEST_FILES:], bounds[-NEWEST_FILES:], strict=True):
        if column.name in part.absent_columns:
            yield part, "This file does not have the column."
            continue
        own = np.bincount(coded.codes[start:end], minlength=len(coded.values))
        rest = coded.counts - own
        rest[BLANK] -= absent_rows
        if not own.sum() or not rest.sum():
            continue
        blank, blank_elsewhere = own[BLANK] / own.sum(), rest[BLANK] / rest.sum()
        if blank - blank_elsewhere >= _BLANK_GAP:
            yield part, f"{blank:.0%} of its rows are blank, against {blank_elsewhere:.0%} in the other files."
        own, rest = np.where(coded.is_real, own, 0), np.where(coded.is_real, rest, 0)
        if not rest.any():
            continue
        if column.role == "label" and coded.real_count <= min(_MOST_CATEGORIES, rest.sum() / _FEWEST_ROWS_PER_CATEGORY):
            if new := np.count_nonzero(own[rest == 0]):
                yield part, f"No other file has {new:,} of its values."
        elif column.role != "label" or column.heading.role != "label":
            unlike = int(own[np.bincount(style, rest)[style] == 0].sum())
            if unlike * 2 > own.sum():
                yield part, f"Its values are written in a way that no other file uses, in {unlike:,} of its rows."
