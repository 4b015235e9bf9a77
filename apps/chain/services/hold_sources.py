"""Picks the personal columns, of every table, that new rows are compared with."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from django.db.models import F, Q, QuerySet, Window
from django.db.models.functions import RowNumber

from apps.profiling.models import ProfileRun
from apps.sources.models import KnownColumn
from apps.workflow.state import TableState
from seshat_engine.errors import InputError
from seshat_engine.profile.holds.values import PersonalColumn, ValueIndex, can_be_traced, hints_from, personal_columns
from seshat_engine.snapshot import SnapshotFile

_PROFILES_SEARCHED = 24  # of each table, the latest first


class PersonalFlags(NamedTuple):
    flagged: frozenset[str] = frozenset()  # ever proposed or marked as personal
    cleared: frozenset[str] = frozenset()  # those that governance ruled to identify nobody
    shown: frozenset[str] = frozenset()  # those, and the personal ones that it lets everyone see

    @classmethod
    def of(cls, state: TableState) -> "PersonalFlags":
        if not state.is_profiled:
            return cls()
        marked = {column.source_name for column in state.draft.source_map.columns if column.is_flagged}
        shown = state.questions.sensitive - state.masked
        return cls(state.questions.sensitive, shown - marked, shown)


def sources_for(table_id: str, values: ValueIndex, fingerprint: str) -> list[PersonalColumn]:
    """The table's own latest personal columns, and any other whose commonest values turn up in the new rows."""
    stored = dict(_stored_hints(table_id, fingerprint))
    hinted = values.found_among({column: hints for column, hints in stored.items() if hints is not None})
    names_by_run = defaultdict(list)
    for (run_id, name), hints in stored.items():
        if hints is None or (run_id, name) in hinted:
            names_by_run[run_id].append(name)
    sources, cleared = [], {}
    for run in runs_with_rows().filter(pk__in=names_by_run).select_related("table").reverse():
        if run.table_id not in cleared:
            cleared[run.table_id] = PersonalFlags.of(TableState(run.table)).cleared
        if rows := rows_of(run):
            names = [name for name in names_by_run[run.pk] if name not in cleared[run.table_id]]
            if rows.fingerprint != fingerprint:
                names = [name for name in names if can_be_traced(run.counts.by_name[name])]
            sources += personal_columns(rows, names, "" if run.table_id == table_id else run.table_id)
    return sources


def runs_with_rows() -> QuerySet[ProfileRun]:
    return ProfileRun.objects.filter(snapshot__locked_key__gt="").select_related("snapshot")


def rows_of(run: ProfileRun) -> SnapshotFile | None:
    """None if the rows are gone or their file is damaged, which must not keep new data out."""
    if run.snapshot and not run.snapshot.is_gone:
        with suppress(InputError):
            return run.snapshot.open()
    return None


def _stored_hints(table_id: str, fingerprint: str) -> Iterator[tuple[tuple[int, str], list[str] | None]]:
    """Each flagged column of each recent profile, with its hints. It has none if it is to be compared in any case."""
    flagged: defaultdict[str, dict[str, datetime | None]] = defaultdict(dict)
    for column in KnownColumn.objects.filter(Q(is_only_suspected=False) | Q(table=table_id), is_sensitive=True):
        flagged[column.table_id][column.name] = column.held_at
    age = Window(RowNumber(), partition_by="table", order_by=F("pk").desc())
    recent = runs_with_rows().filter(table__in=flagged).annotate(age=age).filter(age__lte=_PROFILES_SEARCHED)
    seen: set[tuple[str, str]] = set()
    for run in recent.defer("counts_json", "drift_json").reverse().iterator(chunk_size=20):
        assert run.snapshot
        if (version := (run.table_id, run.snapshot.fingerprint)) in seen:
            continue
        seen.add(version)
        is_own = run.table_id == table_id
        is_compared = (is_own and run.age == 1) or run.snapshot.fingerprint == fingerprint
        for name, values in run.values_of(flagged[run.table_id]).items():
            held_at = flagged[run.table_id][name]
            # Before personal data moved into it, a held column had other values.
            if is_own or run.age == 1 or held_at is None or held_at < run.created_at:
                yield (run.pk, name), None if is_compared else hints_from(values)
