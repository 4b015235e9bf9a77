"""Decides which rows are totals and headings. A long table is read again for that only if it shows a sign of them."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import cached_property

import numpy as np

from seshat_engine.progress import Progress
from seshat_engine.readers.amounts import Flags
from seshat_engine.readers.body import CELLS_AT_ONCE, CHARACTERS_AT_ONCE, Body, BodyRows
from seshat_engine.readers.groups import HEADINGS, find_lone_labels, heading_levels, written_once
from seshat_engine.readers.line_counts import Reason
from seshat_engine.readers.outline import EDGE_ROWS, Columns, TableOutline
from seshat_engine.readers.totals import ends_with_total, find_totals

_FIRST_ROWS = 1000
_FEWEST_ROWS = 16  # from which to tell what an ordinary row is like

StartPass = Callable[[int], tuple[Body, Generator[BodyRows, None, None]]]  # given the most rows to gather at once


class RowSurvey:
    def __init__(self, start_pass: StartPass, wants_headings: bool) -> None:
        self._start_pass, self._wants_headings = start_pass, wants_headings
        self.first, is_whole = self._first_rows()
        self._outline_first_rows()
        self._first_outline.is_whole = self._is_done = is_whole
        self.verdicts: dict[int, Reason] = self._judge(self._first_outline) if len(self.first) else {}  # by line
        reasons = [self.verdicts.get(line) for line in self.first.lines.tolist()]
        self.is_first_data = np.array([reason is None or reason.is_doubt for reason in reasons], np.bool_)
        self.heading_levels = heading_levels(np.array([reason in HEADINGS for reason in reasons], np.bool_))
        self.has_headings = any(reason in (*HEADINGS, Reason.MAY_BE_HEADING) for reason in reasons)

    @property
    def fillable(self) -> list[int]:
        return written_once(self.first, self._columns, self.is_first_data)

    @cached_property
    def _early_sums(self) -> Flags:
        sums = self._first_outline.entries.sums
        found = [column.early_sums(values) for column, values in zip(self._columns.amounts, sums.T, strict=True)]
        return np.any(found, axis=0) if found else np.zeros(len(sums), np.bool_)

    @property
    def _starts_with_signs(self) -> bool:
        return bool(self.verdicts or self._wants_headings or len(self.first) < _FEWEST_ROWS or self._early_sums.any())

    def is_needed_for(self, rows: BodyRows) -> bool:
        if self._is_done or not len(rows):
            return False
        if self._starts_with_signs:
            return True
        # Any rows may be the table's last, so the end of each is looked at.
        if is_needed := ends_with_total(rows) or self._columns.may_hold_total(rows):
            self._outline_first_rows(rows)
        return is_needed

    def read_all(self, progress: Progress, most_cells: float) -> None:
        """Judges the whole table, or as much of it as a preview reads."""
        self._is_done = True
        if len(self.first) >= _FEWEST_ROWS:
            first = self._first_outline
            telling = first.entries.gaps[self.is_first_data].mean(axis=0) <= 0.05
            if not self._has_unmarked_subtotals(first, telling, self._early_sums):
                folded = self._read(TableOutline(self._columns, telling), progress, most_cells)
                if not self._has_unmarked_subtotals(folded, telling, self._columns.outsized(folded.entries)):
                    return
        self._read(TableOutline(self._columns), progress, most_cells)

    def _outline_first_rows(self, later: BodyRows | None = None) -> None:
        self._columns = Columns(self.first, later)
        self._first_outline = TableOutline(self._columns)
        self._first_outline.add(self.first)

    def _has_unmarked_subtotals(self, outline: TableOutline, telling: Flags, is_suspect: Flags) -> bool:
        """Whether a row without gaps may be a subtotal. Then any row may be another, and none can be folded."""
        entries = outline.entries
        is_unmarked = ~entries.gaps[:, telling].any(axis=1) & (entries.sizes > 0) & entries.is_row
        is_judged = np.isin(entries.lines, list(self.verdicts))
        is_inner = np.zeros(len(is_judged), np.bool_)
        is_inner[EDGE_ROWS:-EDGE_ROWS] = True
        return bool((is_unmarked & np.where(is_judged, is_inner, is_suspect)).any())

    def _first_rows(self) -> tuple[BodyRows, bool]:
        parts: list[BodyRows] = []
        count = size = 0
        body, passing = self._start_pass(_FIRST_ROWS // 4)
        with closing(passing):
            for rows in passing:
                parts.append(rows)
                count, size = count + len(rows), size + sum(column.nbytes for column in rows.columns)
                cells = (count + body.counts.ragged.count) * len(rows.columns)
                is_long_past = count > 0 and body.counts.left_out > CELLS_AT_ONCE
                if count > _FIRST_ROWS or size > CHARACTERS_AT_ONCE or cells > CELLS_AT_ONCE or is_long_past:
                    return BodyRows.first_of(parts, _FIRST_ROWS), False
        return BodyRows.first_of(parts, _FIRST_ROWS), True

    def _read(self, outline: TableOutline, progress: Progress, most_cells: float) -> TableOutline:
        count = 0
        body, passing = self._start_pass(CELLS_AT_ONCE)
        with closing(passing):
            for rows in passing:
                progress.report("Looking for totals", count)
                if (count + body.counts.ragged.count + body.counts.left_out) * len(rows.columns) > most_cells:
                    outline.is_whole = False
                    break
                outline.add(rows)
                count += len(rows)
        self.verdicts = self._judge(outline) if count else {}
        return outline

    def _judge(self, outline: TableOutline) -> dict[int, Reason]:
        verdicts = find_totals(outline)
        verdicts |= find_lone_labels(outline, verdicts, self._wants_headings)
        if outline.entries.is_names.sum() <= EDGE_ROWS:  # more of them are the table's own habit
            verdicts |= dict.fromkeys(np.flatnonzero(outline.entries.is_names[:-1]).tolist(), Reason.MAY_BE_HEADER)
        verdicts |= dict.fromkeys(np.flatnonzero(outline.entries.is_rule).tolist(), Reason.RULE)
        return {int(outline.entries.lines[entry]): reason for entry, reason in verdicts.items()}
