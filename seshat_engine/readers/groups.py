"""Group headings, and labels that a report writes only on the first row of each group."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.readers.amounts import Flags, flags
from seshat_engine.readers.body import BodyRows
from seshat_engine.readers.line_counts import Reason
from seshat_engine.readers.outline import Columns, TableOutline, is_blank, trimmed
from seshat_engine.values import WHITESPACE

HEADINGS = (Reason.HEADING, Reason.TOTAL_OVER_GROUP)
_MOST_LEVELS = 3


def find_lone_labels(outline: TableOutline, totals: Mapping[int, Reason], is_asked: bool) -> dict[int, Reason]:
    """Judges the entries that hold one label and nothing else: headings, and notes under the last total."""
    entries = outline.entries
    is_lone = (entries.lone_cells >= 0) & ~entries.is_rule
    is_total = np.zeros(len(is_lone), np.bool_)
    is_total[[entry for entry, reason in totals.items() if reason != Reason.MAY_BE_TOTAL]] = True
    data = np.flatnonzero(~is_lone & ~is_total & ~entries.is_rule)
    if not is_lone.any() or not len(data):
        return {}
    lone = np.flatnonzero(is_lone)
    headings, closing = lone[lone < data[-1]], lone[lone > data[-1]]
    is_under_total = is_total.cumsum()[closing] > is_total[: data[-1]].sum()
    verdicts = dict.fromkeys(closing[is_under_total].tolist(), Reason.FOOTER)
    if not len(headings) or (headings[0] > data[0] and not is_asked):
        return verdicts
    # A row with only its key filled in looks the same, so a heading needs one more sign.
    places = {column.position: place for place, column in enumerate(outline.columns.labels)}
    gaps = entries.gaps[:, [places[one] for one in set(entries.lone_cells[headings].tolist()) if one in places]]
    later = headings[headings > data[0]]
    heads_group = len(later) > 0 or _is_named_by_total(outline, headings[0], is_total)
    is_out_of_place = (gaps[headings].all() and heads_group) or gaps[data].all()
    follows_totals = len(later) > 0 and (is_total | is_lone)[later - 1].all()
    is_sure = is_asked or follows_totals or (is_out_of_place and entries.gaps.shape[1] > 1)
    if is_sure or (len(later) and len(data) > len(headings)):
        verdicts |= dict.fromkeys(headings.tolist(), Reason.HEADING if is_sure else Reason.MAY_BE_HEADING)
    return verdicts


def _is_named_by_total(outline: TableOutline, heading: int, is_total: Flags) -> bool:
    label = "".join(outline.cells(heading))
    return any(label in "".join(outline.cells(total)) for total in np.flatnonzero(is_total)[-_MOST_LEVELS:].tolist())


def heading_levels(is_heading: Flags) -> int:
    """The most headings that stand one under the other."""
    runs = np.diff(np.flatnonzero(np.concatenate([[True], ~is_heading, [True]]))) - 1
    return int(np.clip(runs.max(), 1, _MOST_LEVELS))


def written_once(rows: BodyRows, columns: Columns, is_data: Flags) -> list[int]:
    """The leading columns whose label stands only where it changes, with blank cells below."""
    positions = []
    for position, column in enumerate(rows.columns):
        cells = trimmed(column)
        is_filled = ~is_blank(cells)
        labels = cells.filter(pa.array(is_filled))
        if not is_data.any() or not len(labels):
            continue
        starts_filled = is_filled[: is_data.argmax() + 1].any()
        repeats = pc.equal(labels[1:], labels[:-1]).true_count
        is_last_amount = bool(columns.amounts) and position == columns.amounts[-1].position
        if starts_filled and is_filled[is_data].mean() <= 0.8 and repeats <= len(labels) / 2 and not is_last_amount:
            positions.append(position)
        elif positions or position > 1:
            break
    return positions


class GroupColumns:
    """Gives each row the headings above it. Where fewer stand together than at first, they are the inner ones."""

    def __init__(self, levels: int) -> None:
        self._current = [""] * levels
        self._outer = self._current
        self._together: list[str] = []
        self._rows_seen, self._next_place = 0, -1

    def for_rows(self, rows: BodyRows, is_heading: Flags) -> list[pa.StringArray]:
        labels, levels = [self._current], len(self._current)
        headings = np.flatnonzero(is_heading)
        for place, row in zip((headings + self._rows_seen).tolist(), rows.at(headings), strict=True):
            if place != self._next_place:
                self._outer, self._together = self._current, []
            self._together, self._next_place = [*self._together, row.filled[0]][-levels:], place + 1
            self._current = self._outer[: levels - len(self._together)] + self._together
            labels.append(self._current)
        self._rows_seen += len(rows)
        return [pa.array(level, pa.string()).take(is_heading.cumsum()) for level in zip(*labels, strict=True)]


class FillDown:
    def __init__(self, positions: Sequence[int]) -> None:
        self._last = dict.fromkeys(positions, "")
        self.cells = 0

    def apply(self, rows: BodyRows, is_source: Flags, is_kept: Flags) -> list[pa.StringArray]:
        """Gives each blank cell the value above it, taken only from the rows that are a source."""
        columns = list(rows.columns)
        for position, last in self._last.items():
            is_given = is_source & flags(pc.not_equal(pc.utf8_trim(columns[position], WHITESPACE), ""))
            given = pa.concat_arrays([pa.array([last]), columns[position].filter(pa.array(is_given))])
            columns[position] = given.take(is_given.cumsum())
            self._last[position] = given[-1].as_py()
            self.cells += int((is_kept & ~is_given & flags(pc.not_equal(columns[position], ""))).sum())
        return columns
