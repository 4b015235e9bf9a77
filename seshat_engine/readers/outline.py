"""Reduces a table to what tells a total from a row: each row's amounts and its gaps.

In a long table, a run of ordinary rows is folded into one entry that holds their sums.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.readers.amounts import (
    DOTTED_WORD,
    DecimalMark,
    Flags,
    Floats,
    Integers,
    amounts,
    decimal_mark,
    flags,
    is_amount,
    last_digit,
    matching,
    with_ascii_digits,
)
from seshat_engine.readers.body import BodyRows
from seshat_engine.readers.header import PLACEHOLDER
from seshat_engine.values import WHITESPACE

EDGE_ROWS = 4  # a total, with a count or an average beside it
_LABEL_SEPARATOR = "\x1f"
_COLUMNS_OF_A_KIND = 16
_CELLS_JUDGED = 200
_DASHES = pa.array(["", "-", "--", "\u2013", "\u2014", '=""'])


@dataclass(frozen=True)
class AmountColumn:
    position: int
    mark: DecimalMark
    unit: float  # what its last digit is worth
    grain: float  # every amount is a multiple of this: 100 for 100, 200 and 300
    typical: float
    has_both_signs: bool
    outsized: float  # a total of all the first rows would be at least this
    has_dotted_word: bool

    @classmethod
    def of(cls, position: int, cells: pa.StringArray) -> "AmountColumn":
        mark = decimal_mark(cells[:_CELLS_JUDGED])
        values = np.nan_to_num(amounts(cells, mark))
        given = values[values != 0] if values.any() else np.ones(1)
        unit = float(last_digit(given).min())
        grain = unit * max(1, np.gcd.reduce(np.round(np.clip(given / unit, -1e18, 1e18)).astype(np.int64)))
        typical = float(np.median(np.abs(given)))
        ordinary = values[np.abs(values) < 100 * typical]  # without any totals
        outsized = max(0.9 * abs(ordinary[EDGE_ROWS:].sum()), min(200, len(given) / 2) * typical)
        has_both_signs, has_dotted_word = 0.1 < np.mean(given < 0) < 0.9, matching(cells, DOTTED_WORD).any()
        return cls(position, mark, unit, grain, typical, bool(has_both_signs), outsized, bool(has_dotted_word))

    def early_sums(self, values: Floats) -> Flags:
        """Which of a table's first values add up all before them, or those that follow, too exactly for chance."""
        values = np.nan_to_num(values)
        slack = 1e-6 + (self.unit if self.unit < 1 else 0) * np.sqrt(np.arange(len(values)))
        is_sum = np.zeros(len(values), np.bool_)
        for start in range(min(EDGE_ROWS, len(values) - 3)):
            later, sums = values[start + 2 :], values[start:].cumsum()
            is_sum[start + 2 :] |= np.abs(later - sums[1:-1]) <= slack[: len(later)]
            is_sum[start] |= (np.abs(sums[2:] - 2 * values[start]) <= slack[: len(later)]).any()
        return is_sum & (np.abs(values) > 300 * self.grain)

    def is_outsized(self, values: Floats) -> Flags:
        """Large beside the rows around it too, which a growing id is not."""
        sizes = np.nan_to_num(np.abs(values))
        around = np.median(sizes[sizes > 0]) if np.count_nonzero(sizes) > 4 * EDGE_ROWS else 0
        return (sizes >= self.outsized) & (sizes > 10 * around)

    def holds_outsized(self, cells: pa.StringArray) -> bool:
        """Looks first at how long the cells are, which spares most blocks from being read as numbers."""
        whole_digits = pc.binary_length(cells).to_numpy()
        if whole_digits.max() < (needed := len(str(int(self.outsized)))):
            return False
        if self.mark and not self.has_dotted_word:
            point = pc.find_substring(cells, self.mark).to_numpy()
            whole_digits = np.where(point < 0, whole_digits, point)
        if whole_digits.max() < needed:
            return False
        long = trimmed(cells.filter(pa.array(whole_digits >= needed)))
        if len(long) > _CELLS_JUDGED:  # a currency makes every cell long
            long = long.filter(pa.array(matching(long, f"([0-9][^0-9{self.mark}]?){{{needed}}}|[eE][+]")))
        longest = amounts(long, self.mark)
        if not (np.abs(longest) >= self.outsized).any():
            return False
        return bool(
            self.is_outsized(longest if len(longest) == len(cells) else amounts(trimmed(cells), self.mark)).any()
        )


@dataclass(frozen=True)
class LabelColumn:
    position: int
    pattern: str  # what most of its cells look like, if they are dates or codes; empty for free text

    @classmethod
    def of(cls, position: int, cells: pa.StringArray) -> "LabelColumn":
        texts = [text for text in cells[:_CELLS_JUDGED].to_pylist() if text and len(text) < 50]
        forms = Counter(re.sub(r"[^\W0-9]+", "a", re.sub("[0-9]+", "9", text)) for text in texts)
        form = max(forms, key=lambda one: (forms[one], "9" in one), default="")
        if texts and sum(len(text) == 1 for text in texts) > max(1, len(texts) / 2):
            return cls(position, "^.$")
        if "9" not in form or 2 * forms[form] < len(texts):
            return cls(position, "")
        parts = ({"a": r"[\pL_]+", "9": "[0-9]+"}.get(char, rf"\x{{{ord(char):x}}}") for char in form)
        return cls(position, "^" + "".join(parts) + "$")


@dataclass(frozen=True)
class Entries:
    """Arrays with one item for each row, or for each folded run of rows."""

    lines: Integers
    sizes: Integers  # how many rows with amounts the entry stands for
    is_row: Flags
    is_apart: Flags  # it follows an empty line
    sums: Floats  # entries by amount columns; NaN where a row has no number
    addends: Integers  # likewise, how many amounts are not 0
    gaps: Flags  # entries by label columns, then amount columns: blank, or not what the column holds
    lone_cells: Integers  # the position of the one cell of a row that has only a label; otherwise -1
    is_rule: Flags  # it is a line drawn with dashes
    is_names: Flags  # it has words where amounts and codes belong, as a header does


class Columns:
    """What each column holds, judged by the first rows. Some `later` rows tell what those leave open."""

    def __init__(self, first: BodyRows, later: BodyRows | None = None) -> None:
        columns = [trimmed(column) for column in first.columns]
        is_unused = [is_blank(column).all() for column in columns]
        if later is not None:
            columns = [trimmed(later.columns[place]) if is_unused[place] else one for place, one in enumerate(columns)]
        filled = [column.filter(pc.invert(pc.is_in(column, _DASHES))) for column in columns]
        judged = [cells[:_CELLS_JUDGED] for cells in filled]
        is_numeric = [len(found) > 0 and found.mean() >= 0.5 for found in _each_column(is_amount, judged)]
        numeric = [position for position, holds in enumerate(is_numeric) if holds]
        if len(numeric) > _COLUMNS_OF_A_KIND:
            numeric = _some_of(numeric, later or first)
        others = [position for position, holds in enumerate(is_numeric) if not holds]
        self.amounts = [AmountColumn.of(position, columns[position]) for position in numeric]
        self.labels = [LabelColumn.of(position, filled[position]) for position in others[:_COLUMNS_OF_A_KIND]]
        self._used_labels = [one.position for one in self.labels if not is_unused[one.position]]
        self._may_have_amounts = bool(self.amounts) or any(is_unused)
        has_digits = _each_column(lambda cells: matching(cells, "[0-9]"), [cells[:2] for cells in filled])
        self._with_digits = [place for place, found in enumerate(has_digits) if found.sum() == 2]
        self._never_blank = [
            one.position for one in self.labels if not is_blank(columns[one.position][EDGE_ROWS:]).any()
        ]

    def may_hold_total(self, rows: BodyRows) -> bool:
        """A quick look at a long table's rows: is an amount very large, or has a row lost most of its labels?"""
        if not len(rows) or not self._may_have_amounts:
            return False
        if any(one.holds_outsized(rows.columns[one.position]) for one in self.amounts):
            return True

        def is_empty(position: int) -> Flags:
            return flags(pc.equal(pc.binary_length(rows.columns[position]), 0))

        has_gap = np.any([is_empty(position) for position in self._never_blank], axis=0)
        if not has_gap.any():
            return False
        labels = np.sum([~is_empty(position) for position in self._used_labels], axis=0)
        return bool((has_gap & (labels <= max(1, len(self.labels) // 3))).any())

    def outsized(self, entries: Entries) -> Flags:
        found = np.zeros(len(entries.lines), np.bool_)
        for column, values in zip(self.amounts, entries.sums.T, strict=True):
            found |= column.is_outsized(np.where(entries.is_row, values, np.nan))
        return found

    def measure(self, rows: BodyRows, line_before: int) -> tuple[Entries, pa.StringArray]:
        """An entry for each row, and each row's labels as one text."""
        columns = [trimmed(column) for column in rows.columns]
        sums = np.array([amounts(columns[one.position], one.mark) for one in self.amounts])
        sums = sums.reshape(len(self.amounts), len(rows)).T
        gaps = [
            ~matching(columns[one.position], one.pattern) if one.pattern else is_blank(columns[one.position])
            for one in self.labels
        ]
        filled = ~np.array([is_blank(column) for column in columns])
        has_amount = ~np.isnan(sums).all(axis=1)
        labels = [columns[one.position] for one in self.labels] or [pa.repeat("", len(rows))]
        entries = Entries(
            lines=rows.lines,
            sizes=has_amount.astype(np.int64),
            is_row=np.ones(len(rows), np.bool_),
            is_apart=np.diff(rows.lines, prepend=line_before or rows.lines[0]) > 1,
            sums=sums,
            addends=(np.nan_to_num(sums) != 0).astype(np.int64),
            gaps=np.array([*gaps, *np.isnan(sums).T]).T,
            is_rule=_is_rule(columns, ~has_amount),
            is_names=self._reads_as_names(columns, ~has_amount & (filled.sum(axis=0) > 2)),
            lone_cells=np.where((filled.sum(axis=0) == 1) & ~has_amount, filled.argmax(axis=0), -1),
        )
        return entries, pc.binary_join_element_wise(*labels, _LABEL_SEPARATOR)

    def _reads_as_names(self, columns: list[pa.StringArray], is_possible: Flags) -> Flags:
        positions = self._with_digits
        if not is_possible.any() or len(positions) < 2:
            return np.zeros(len(is_possible), np.bool_)
        no_name = f"(?i)[0-9]|^({PLACEHOLDER.pattern})$"
        is_word = [~is_blank(columns[one]) for one in positions]
        is_value = [matching(columns[one], no_name) for one in positions]
        differs = flags(pc.not_equal(columns[positions[0]], columns[positions[1]]))
        has_words: Flags = (np.sum(is_word, axis=0) > 1) & ~np.any(is_value, axis=0)
        return is_possible & differs & has_words


class TableOutline:
    """Collects a table's entries. With `telling` columns, rows with no gap there and no large amount are folded."""

    def __init__(self, columns: Columns, telling: Flags | None = None) -> None:
        self.columns, self.telling = columns, telling
        self.is_whole = True
        self.gap_counts = np.zeros(len(columns.labels) + len(columns.amounts), np.int64)  # in rows with amounts
        self._parts: list[Entries] = []
        self._labels: list[pa.StringArray] = []
        self._last_line = 0

    def add(self, rows: BodyRows) -> None:
        if not len(rows):
            return
        entries, labels = self.columns.measure(rows, self._last_line)
        self._last_line = int(rows.lines[-1])
        self.gap_counts += entries.gaps[entries.sizes > 0].sum(axis=0)
        if self.telling is not None:
            starts = self._fold_starts(entries, self.telling)
            entries, labels = _folded(entries, starts), labels.take(starts)
        self._parts.append(entries)
        self._labels.append(labels)

    @cached_property
    def entries(self) -> Entries:
        return Entries(*(np.concatenate([getattr(part, one.name) for part in self._parts]) for one in fields(Entries)))

    @cached_property
    def labels(self) -> pa.ChunkedArray:
        return pa.chunked_array(self._labels, pa.string())

    def cells(self, entry: int) -> list[str]:
        """An entry's text in each label column."""
        return str(self.labels[entry].as_py()).split(_LABEL_SEPARATOR)[: len(self.columns.labels)]

    def _fold_starts(self, entries: Entries, telling: Flags) -> Integers:
        stands_out = (
            entries.gaps[:, telling].any(axis=1)
            | entries.is_apart
            | (entries.lone_cells >= 0)
            | entries.is_names
            | entries.is_rule
        )
        stands_out |= self.columns.outsized(entries)
        stands_out[:EDGE_ROWS] = stands_out[-2 * EDGE_ROWS :] = True
        # The rows on either side stay single as well, because a total's label is compared with theirs.
        return np.flatnonzero(np.convolve(stands_out, np.ones(4))[1 : len(stands_out) + 1])


def trimmed(cells: pa.StringArray) -> pa.StringArray:
    return with_ascii_digits(pc.utf8_trim(cells, WHITESPACE))


def is_blank(trimmed_cells: pa.StringArray) -> Flags:
    """Reports also write a dash for nothing."""
    return flags(pc.is_in(trimmed_cells, _DASHES))


def _each_column(test: Callable[[pa.StringArray], Flags], columns: list[pa.StringArray]) -> list[Flags]:
    """Tests all columns in one call, since a long pattern takes longer to compile than to run on a few cells."""
    ends = np.cumsum([len(cells) for cells in columns])
    return np.split(test(pa.concat_arrays(columns)), ends[:-1]) if columns else []


def _some_of(positions: list[int], rows: BodyRows) -> list[int]:
    """The columns at either end, and those of the last row that has amounts only between them."""
    half = _COLUMNS_OF_A_KIND // 2
    filled = ~np.array([is_blank(trimmed(rows.columns[one])) for one in positions])
    unseen = np.flatnonzero(filled.any(axis=0) & ~filled[:half].any(axis=0) & ~filled[-half:].any(axis=0))
    between = np.compress(filled[:, unseen[-1]], positions)[:half].tolist() if len(unseen) else []
    return [*positions[:half], *between, *positions[-half:]]


def _is_rule(columns: list[pa.StringArray], is_possible: Flags) -> Flags:
    for column in columns:
        if not is_possible.any():
            return is_possible
        is_possible = is_possible & matching(column, "^([-=_]{3,})?$")
    return is_possible


def _folded(entries: Entries, starts: Integers) -> Entries:
    is_row = np.diff(starts, append=len(entries.lines)) == 1
    sums = np.add.reduceat(np.nan_to_num(entries.sums), starts)
    return Entries(
        lines=entries.lines[starts],
        sizes=np.add.reduceat(entries.sizes, starts),
        is_row=is_row,
        is_apart=entries.is_apart[starts],
        sums=np.where(is_row[:, None], entries.sums[starts], sums),
        addends=np.add.reduceat(entries.addends, starts),
        gaps=entries.gaps[starts] & is_row[:, None],
        lone_cells=entries.lone_cells[starts],
        is_names=entries.is_names[starts],
        is_rule=entries.is_rule[starts],
    )
