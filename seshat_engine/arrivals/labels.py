"""New values in a column of few values, such as a category."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.arrivals import wording
from seshat_engine.arrivals.arrival import Arrival
from seshat_engine.arrivals.mapped import MappedData, count
from seshat_engine.arrivals.usual import LEAST_ROWS
from seshat_engine.arrivals.verdict import DataFinding, FindingKind, FindingLevel
from seshat_engine.dryrun import counts
from seshat_engine.dryrun.vectors import Mark, Mask, as_mask
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.plurals import counted
from seshat_engine.source import ADDED_COLUMNS

MOST_LABELS, ROWS_PER_LABEL = 50, 3
RELABELLED_SHARE = 0.9


def findings(arrival: Arrival) -> Iterator[DataFinding]:
    for column in text_columns(arrival):
        assert arrival.before
        held = held_values(arrival.before, column)
        if len(held) <= MOST_LABELS and 0 < ROWS_PER_LABEL * len(held) <= count(arrival.before.survivors):
            yield from _new_values(arrival, column, held)


def text_columns(arrival: Arrival) -> list[SilverColumn]:
    kept = (one for one in arrival.after.shown.values() if not one.is_derived and not one.is_hashed)
    return [one for one in arrival.in_both(kept) if one.rule.type.kind == "text" and one.source not in ADDED_COLUMNS]


def held_values(data: MappedData, column: SilverColumn, rows: Mask | None = None) -> pa.Array:
    """The distinct values of these rows, or of all in silver, less the map's own fill."""
    vector = data.data.vector(column.rule)
    is_used = counts.weights_of(vector, data.survivors if rows is None else rows) > 0
    values = vector.values.filter(is_used & ~vector.entries(Mark.NULL | Mark.FILLED))
    # Few entries become equal by cleaning, so a long list stays long, and is not worth the time.
    return values.unique() if len(values) < 100 * MOST_LABELS else values


def _new_values(arrival: Arrival, column: SilverColumn, held: pa.Array) -> Iterator[DataFinding]:
    after = arrival.after
    vector = after.data.vector(column.rule)
    is_new = ~as_mask(pc.is_in(vector.values, held)) & ~vector.entries(Mark.NULL | Mark.FILLED)
    if not is_new.any():
        return
    among = arrival.arrived(column) & ~vector.rows(Mark.NULL | Mark.FILLED)
    rows = among & is_new[vector.codes]
    for rollup in after.plan.rollups_on(column.source or ""):  # those have a finding of their own
        rows &= ~after.data.vector(rollup).rows(Mark.UNMAPPED)

    def finding(kind: FindingKind, level: FindingLevel, rows: Mask, noun: str, effect: str) -> DataFinding:
        values = counted(len(vector.take(np.flatnonzero(rows)).unique()), noun)
        message = f"{wording.name_of(column)} has {values} on {counted(count(rows))}. {effect}"
        columns, files = column.rule.sources, arrival.files_with(rows)
        return arrival.finding(kind, level, message, rows, subject=column.name, columns=columns, files=files)

    if len(_folded(held).unique()) == len(held):  # or else it is usual to spell them in several ways
        respelled = rows & as_mask(pc.is_in(_folded(vector.values), _folded(held)))[vector.codes]
        if respelled.any():
            effect = "Reports would show it apart from the held spelling. Set a letter case, or remap it."
            yield finding("respelled", "unusual", respelled, "new spelling", effect)
            rows &= ~respelled
    if count(rows) >= max(LEAST_ROWS, RELABELLED_SHARE * count(among)) and _values_recur(arrival, column):
        yield finding("new_values", "unusual", rows, "new value", "Hardly any new row has a held value.")
    elif rows.any():
        yield finding("new_values", "note", rows, "new value", "The map keeps new values as they are.")


def _folded(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(values), r"[\s_]+", "")


def _values_recur(arrival: Arrival, column: SilverColumn) -> bool:
    """Whether the last held month kept to earlier values. A season's name or a batch's does not."""
    before = arrival.before
    if before is None or not before.dated.any():
        return False
    is_latest = before.dated & (before.months == before.months[before.dated].max())
    latest, earlier = (held_values(before, column, rows) for rows in (is_latest, before.dated & ~is_latest))
    return 2 * count(as_mask(pc.is_in(latest, earlier))) > len(latest) > 1
