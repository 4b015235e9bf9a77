"""Finds the rows behind a count on the deliveries page, in the snapshot and by the map that it was made with."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from django.shortcuts import get_object_or_404
from django.utils.formats import date_format

from apps.core.errors import Conflict, Gone
from apps.feeds.models import DataVersion, Judgement
from apps.feeds.versions import JudgingMap
from apps.sources.models import DESTROYED
from apps.workflow.state import TableState
from seshat_engine.arrivals.parts import delivery_of_rows
from seshat_engine.arrivals.rows import month_rows
from seshat_engine.arrivals.verdict import RowSet
from seshat_engine.dryrun.joined import JoinedRows
from seshat_engine.dryrun.vectors import Integers

_GONE = "The snapshot with these rows has expired or was destroyed. Their counts stay."


@dataclass(frozen=True)
class CountedRows:
    title: str
    by: JudgingMap
    rows: JoinedRows
    positions: Integers
    about: str = ""
    columns: frozenset[str] = frozenset()  # the source columns that explain why they are shown

    @property
    def masked(self) -> frozenset[str]:
        """A ruling is about today's data. In other data, all that was ever flagged is hidden, and all that has left."""
        state = self.by.state
        current = state.draft.run.snapshot
        if current and current.path == self.rows.path:
            return state.masked
        names = {*self.rows.positions, *self.by.source_map.source_names}
        today = {*state.draft.run.counts.by_name, *state.draft.counts.by_name}
        return state.masked | state.questions.sensitive | (names - today)


def of_finding(state: TableState, finding_id: int) -> CountedRows:
    finding = get_object_or_404(state.table.findings, pk=finding_id)
    found, by = finding.found, JudgingMap.behind(state, finding.counted_in)
    is_earlier = found.behind is not None and found.behind.side == "before"
    rows = _opened(by, finding.compared if is_earlier else finding.counted_in.data)
    title = "The rows behind a finding, as they were before" if is_earlier else "The rows behind a finding"
    return CountedRows(title, by, rows, _positions(found.behind), found.message, frozenset(found.columns))


def of_month(state: TableState, month: date) -> CountedRows:
    latest = _latest(state)
    by = JudgingMap.behind(state, latest)
    rows = _opened(by, latest.data)
    found = month_rows(rows, by.source_map, month, masked=state.masked)
    return CountedRows(f"Rows of {date_format(month, 'F Y')} that reach silver", by, rows, found.positions)


def added_in(state: TableState, judgement_id: int | None) -> CountedRows:
    judgement = get_object_or_404(state.table.judgements, pk=judgement_id) if judgement_id else _latest(state)
    by, added = JudgingMap.behind(state, judgement), judgement.verdict.added_rows if judgement.verdict else None
    return CountedRows("The new rows", by, _opened(by, judgement.data), _positions(added))


def of_delivery(state: TableState, number: int) -> CountedRows:
    """From the newest judged snapshot that has it, since older ones expire."""
    kept = state.table.snapshots.exclude(locked_key="").values("fingerprint")
    having = state.table.judgements.filter(run__snapshot__delivery_numbers__contains=[number])
    if (judgement := having.filter(run__snapshot__fingerprint__in=kept).last()) is None:
        raise _gone(state)
    by, snapshot = JudgingMap.behind(state, judgement), judgement.run.snapshot
    assert snapshot
    rows = _opened(by, judgement.data)
    places = delivery_of_rows(rows, by.source_map, snapshot.delivery_numbers)
    positions = np.flatnonzero(places == snapshot.delivery_numbers.index(number))
    about = "Any that a later delivery replaced are left out."
    return CountedRows(f"The rows of delivery {number}", by, rows, positions, about)


def _latest(state: TableState) -> Judgement:
    if (latest := state.table.judgements.last()) is None:
        raise Conflict(f"No data of {state.table} has been judged yet. Look again in a moment.")
    return latest


def _gone(state: TableState) -> Gone:
    return Gone(DESTROYED if state.is_destroyed else _GONE)


def _opened(by: JudgingMap, version: DataVersion | None) -> JoinedRows:
    if (rows := by.rows_of(version)) is None:
        raise _gone(by.state)
    return rows


def _positions(found: RowSet | None) -> Integers:
    return found.positions if found else np.arange(0)
