"""Columns that only count the rows. Loading a file twice gives them new numbers, so they prove nothing as a key."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.profile import keys, vocabulary
from seshat_engine.profile.coded import BLANK, matching
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.model import Dependency, NearKey, Profile

_FILLER = vocabulary.CODE | {"n", "s", "de", "del", "da", "di", "of", "source", "src"}
_POSITION = vocabulary.LINE | {"record", "rec", "entry"}
_UNNAMED = re.compile("column_[0-9]+")
_MOST_PARTS = 8


def find_row_counters(columns: Sequence[MeasuredColumn], profile: Profile) -> list[MeasuredColumn]:
    """Orders and products are numbered 1, 2, 3 too, so the values alone cannot tell.

    A name like `Row ID` settles it, and so does one like `Order ID`. A name like `id` does not: such a column is a
    counter if it starts at 0, or if another column numbers the orders.
    """
    orders = _orders(columns, profile.dependencies)
    has_header = not all(_UNNAMED.fullmatch(column.name) for column in columns)

    def is_counter(column: MeasuredColumn) -> bool:
        heading, coded = column.heading, column.coded
        words = set(heading.words) - _FILLER
        says_row = (words <= vocabulary.ROW and (words or "#" in heading.text)) or heading.is_only(vocabulary.ROW)
        if says_row or column.role == "loader" or (has_header and _UNNAMED.fullmatch(column.name)):
            # Each folded file may start again from 1.
            is_varied = coded.real_count * max(len(profile.parts), 1) >= 0.9 * len(coded.codes)
            return is_varied and column.role != "date" and _whole_range(column) is not None
        is_position = words <= _POSITION and not (words and "id" in heading.words)  # a `Line ID` is an order line's
        is_vague = column.role == "other" or (column.role == "identifier" and is_position)
        if not is_vague or [column.name] not in profile.keys or (ends := _whole_range(column)) is None:
            return False
        return ends[1] - ends[0] < 2 * coded.real_count and (ends[0] == 0 or bool(orders - {column.name}))

    return [column for column in columns if is_counter(column)]


def business_keys(columns: Sequence[MeasuredColumn], profile: Profile) -> dict[str, object]:
    """The profile's `keys` and `near_keys` for a table with a counter, so that other columns can take its place."""
    by_name, row_count = {column.name: column for column in columns}, len(columns[0].coded.codes)
    unique = [[by_name[name] for name in key] for key in profile.keys if by_name.keys() >= set(key)]
    near_keys = sorted(keys.find_near_keys(columns, unique, row_count), key=lambda near: near.missing > 0)
    complete = [*unique, *([by_name[name] for name in near.columns] for near in near_keys if not near.missing)]
    is_sound = any(not any(part.is_measure or part.profile.pii == "personal" for part in key) for key in complete)
    if is_sound or (nearest := _nearest_key(columns)) is None:
        return {"near_keys": near_keys}
    if nearest.surplus_rows:
        return {"near_keys": [nearest, *near_keys]}
    return {"near_keys": near_keys, "keys": [*profile.keys, nearest.columns]}


def _nearest_key(columns: Sequence[MeasuredColumn]) -> NearKey | None:
    """The ids, dates and labels that best tell the rows apart, however many repeats they leave."""
    usable = [
        column
        for column in columns
        if column.role in ("identifier", "date", "label")
        and column.profile.pii != "personal"
        and column.coded.real_rows == len(column.coded.codes)
    ]
    chosen: list[MeasuredColumn] = []
    row_count = len(columns[0].coded.codes)
    groups, distinct = np.zeros(row_count, np.int64), 1
    for column in sorted(usable, key=lambda column: (column.key_cost, -column.coded.real_count)):
        found, finer = np.unique(keys.combine_codes([groups, column.coded.codes]), return_inverse=True)
        if len(found) > distinct:
            chosen, groups, distinct = [*chosen, column], finer, len(found)
        if len(chosen) == _MOST_PARTS or distinct == row_count:
            break
    names = [column.name for column in columns if column in chosen]
    return NearKey(columns=names, surplus_rows=row_count - distinct) if chosen else None


def _orders(columns: Sequence[MeasuredColumn], dependencies: Sequence[Dependency]) -> set[str]:
    """The ids of orders, receipts and the like: those named so, and those whose rows share a date."""
    dates = {column.name for column in columns if column.role == "date"}
    dated = {one.determinant for one in dependencies if one.notable and one.dependent in dates}
    filled = (column for column in columns if column.coded.real_rows == len(column.coded.codes))
    return {one.name for one in filled if one.is_order or (one.name in dated and one.role in ("identifier", "other"))}


def _whole_range(column: MeasuredColumn) -> tuple[float, float] | None:
    """The least and the greatest value, if every row has a whole number."""
    values = column.coded.values[1:]
    if column.coded.counts[BLANK] or not matching(values, r"^[0-9]{1,12}(\.0+)?$").all():
        return None
    low, high = pc.min_max(values.cast(pa.float64())).as_py().values()
    return low, high
