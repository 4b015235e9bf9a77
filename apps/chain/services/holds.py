"""Keeps personal data masked when it moves to another column or table. Such a column is held until governance rules."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from types import MappingProxyType

from django.utils import timezone

from apps.accounts.models import User
from apps.audit import services as audit
from apps.chain.services import removed_masks
from apps.chain.services.hold_sources import PersonalFlags, rows_of, runs_with_rows, sources_for
from apps.core.errors import Gone
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.mapping.draft import Draft
from apps.mapping.services import revise
from apps.profiling.models import ProfileRun
from apps.profiling.services import amend_counts
from apps.sources import columns
from apps.sources.holdings import Holdings
from apps.sources.models import Table
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.renaming import Names
from seshat_engine.maps.steps import personal
from seshat_engine.profile.holds.added_rows import AddedRowsSearch
from seshat_engine.profile.holds.copies import copies_of, copy_reason
from seshat_engine.profile.holds.headers import is_same_header
from seshat_engine.profile.holds.past import TablePast
from seshat_engine.profile.holds.search import Departure, HoldSearch, sharing_reason, with_holds
from seshat_engine.profile.holds.values import PersonalColumn, ValueIndex, can_be_traced, hints_from, personal_columns
from seshat_engine.profile.measure import profile_columns
from seshat_engine.profile.model import Profile
from seshat_engine.progress import Progress
from seshat_engine.renamed_rows import SomeParts
from seshat_engine.snapshot import SnapshotFile, temporary_snapshot
from seshat_engine.source import Source

SEARCH_JOB = "personal_data_search"
_PROFILES_LOOKED_BACK = 5
_NO_NAMES: Names = MappingProxyType({})


@dataclass(frozen=True)
class FoundHolds:
    started_at: datetime
    flags: PersonalFlags
    reasons: dict[str, str]
    only_suspected: set[str]
    departures: dict[str, Departure]

    def is_outdated(self, state: TableState) -> bool:
        """Whether someone has marked or ruled on a column since the search began."""
        marked_anywhere = Job.objects.filter(kind=SEARCH_JOB, created_at__gte=self.started_at)
        return self.flags != PersonalFlags.of(state) or marked_anywhere.exists()

    def without(self, names: Collection[str]) -> "FoundHolds":
        reasons = {name: reason for name, reason in self.reasons.items() if name not in names}
        return replace(self, reasons=reasons, only_suspected=self.only_suspected.difference(names))

    def joined_by(self, other: "FoundHolds") -> "FoundHolds":
        more = other.without(self.reasons)
        suspected = self.only_suspected | more.only_suspected
        return replace(self, reasons=self.reasons | more.reasons, only_suspected=suspected)

    def taking(self, name: str, other: "FoundHolds") -> "FoundHolds":
        """With what another search found of how sure this column's hold is, and of where its data went."""
        departure = {name: other.departures[name]} if name in other.departures else {}
        suspected = self.only_suspected | (other.only_suspected & {name})
        return replace(self, only_suspected=suspected, departures=self.departures | departure)


def find(
    state: TableState, profile: Profile, rows: SnapshotFile, renamed: Names = _NO_NAMES, since: ProfileRun | None = None
) -> FoundHolds:
    """Compares a table's new rows with the personal columns of its own past and of other tables.

    `renamed` columns are compared with the past of their old names. `since` is that past, if not the last profile.
    """
    started_at, search = timezone.now(), _search(state, profile, rows, renamed, since, is_excerpt=False)
    returning = removed_masks.reasons_to_hold(state, profile, rows.fingerprint)
    suspected = search.only_suspected | (returning.keys() - search.reasons.keys())
    return FoundHolds(started_at, PersonalFlags.of(state), returning | search.reasons, suspected, search.departures)


def added_parts(state: TableState, holdings: Holdings, rows: SnapshotFile) -> SomeParts | None:
    """The files with rows that the last profile lacked, if others stay: new, read anew or no longer replaced."""
    run, parts = state.draft.run, rows.info.parts
    if (last := run.snapshot) is None:
        return None
    earlier = {one.number for one in holdings.held if one.confirmed_at and one.confirmed_at < last.created_at}
    had = {(one.delivery, one.name): one.row_count for one in run.counts.parts if one.delivery in earlier}
    places = [at for at, one in enumerate(parts) if one.row_count > had.get((one.delivery, one.name), 0)]
    return SomeParts(rows, places) if 0 < len(places) < len(parts) else None


def find_in_added_rows(state: TableState, added: Source, renamed: Names, progress: Progress) -> FoundHolds:
    """What shows when new rows are searched on their own."""
    started_at = timezone.now()
    with temporary_snapshot(added, progress) as rows:
        profile = profile_columns(rows, progress)
        past = _past_of(state, profile, renamed, state.draft.run)
        filled = [one for one in profile.columns if one.distinct_values]
        values = ValueIndex(rows, filled)
        sources = sources_for(state.table.pk, values, rows.fingerprint)
        search = AddedRowsSearch(profile.with_columns(filled), rows, past, values, sources)
        suspected = search.only_suspected & search.reasons.keys()
        return FoundHolds(started_at, PersonalFlags.of(state), search.reasons, suspected, {})


def masked_in_preview(table: Table | None, first_rows: Profile, rows: SnapshotFile) -> set[str]:
    search = _search(TableState(table) if table else None, first_rows, rows, _NO_NAMES, None, is_excerpt=True)
    return {*search.past.flagged, *search.reasons}


def record(table: Table, profile: Profile, found: FoundHolds) -> Profile:
    """Stores what was found. Returns the profile with every column that was ever held proposed as personal."""
    columns.record_columns(table, profile.by_name, sensitive=profile.sensitive_columns)
    _record_holds(table, profile, found.reasons)
    columns.record_suspects(table, found.only_suspected, proven={*found.reasons, *profile.sensitive_columns})
    for name, (outline, successors) in found.departures.items():
        columns.record_departure(table, name, outline, successors)
    return with_holds(profile, columns.held_reasons(table))


def drop_from_map(draft: Draft, reasons: Mapping[str, str]) -> None:
    if reasons:
        unpivot = draft.source_map.unpivot
        if unpivot and (cells := [name for name in unpivot.columns if name in reasons]):
            reasons = {**reasons, unpivot.value_to: reasons[cells[0]]}
        held = personal.hold(draft.counts, draft.source_map, reasons)
        revise(draft, held, summary="Dropped the columns that hold personal data from elsewhere.", author=None)


def follow_marks(state: TableState, edited: SourceMap, *, actor: User) -> SourceMap:
    """Holds the copies of the columns that an edit marks as personal, and has every table searched for their values."""
    run, flagged = state.draft.run, state.questions.sensitive
    marked = {column.source_name for column in edited.columns if column.is_flagged} - flagged
    if edited.unpivot and edited.unpivot.value_to in marked and flagged.isdisjoint(edited.unpivot.columns):
        marked.update(edited.unpivot.columns)
    if not marked or run.snapshot is None:
        return edited
    positions = sorted(run.counts.positions[name] for name in marked if name in run.counts.by_name)
    if positions:
        jobs.enqueue(SEARCH_JOB, table_id=state.table.pk, actor=actor, run=run.pk, columns=positions)
    copies = copies_of(run.counts, marked)
    reasons = {name: copy_reason(original) for name, original in copies.items() if name not in flagged}
    if not reasons:
        return edited
    _hold_in_current_profile(state, reasons)
    return personal.hold(state.draft.counts_under(edited), edited, reasons)


def spread(marked_in: ProfileRun, positions: Sequence[int], progress: Progress) -> None:
    """Holds the columns, in any table, that have the values of these newly marked ones."""
    if (rows := rows_of(marked_in)) is None:
        return
    names = [marked_in.counts.columns[position].name for position in positions]
    marked = personal_columns(rows, names, marked_in.table_id)
    foreign = [source for source in marked if can_be_traced(marked_in.counts.by_name[source.name])]
    own = [replace(source, table="") for source in foreign]
    run_ids = list(ProfileRun.objects.order_by("table_id", "-pk").distinct("table_id").values_list("pk", flat=True))
    for done, run in enumerate(runs_with_rows().filter(pk__in=run_ids).iterator(chunk_size=20)):
        progress.report("Searching the tables", done, len(run_ids))
        assert run.snapshot
        found = dict(_sharing(run, own if run.table_id == marked_in.table_id else foreign))
        if run.snapshot.fingerprint == rows.fingerprint:
            found |= {source.name: source for source in marked}
        if found:
            _hold_unflagged(run, {name: sharing_reason(source) for name, source in found.items()})


def _sharing(run: ProfileRun, sources: Sequence[PersonalColumn]) -> Iterator[tuple[str, PersonalColumn]]:
    hints = {name: hints_from(values) for name, values in run.values_of(None).items()}
    likely = {name for source in sources for name in source.found_among(hints)}
    if likely and (rows := rows_of(run)):
        yield from ValueIndex(rows, (run.counts.by_name[name] for name in likely)).sharing(sources)


def _hold_unflagged(run: ProfileRun, reasons: Mapping[str, str]) -> None:
    with suppress(Gone), edit_table(run.table_id, even_if_archived=True) as state:  # gone: it was removed meanwhile
        new = {name: reason for name, reason in reasons.items() if name not in state.questions.sensitive}
        if new and state.draft.run == run:  # a newer profile has made its own search
            _hold_in_current_profile(state, new)
            drop_from_map(state.draft, new)


def _hold_in_current_profile(state: TableState, reasons: Mapping[str, str]) -> None:
    run = state.draft.run
    _record_holds(state.table, run.counts, reasons)
    amend_counts(run, with_holds(run.counts, reasons))


def _record_holds(table: Table, profile: Profile, reasons: Mapping[str, str]) -> None:
    if reasons:
        columns.record_holds(table, reasons)
        # By position, as the log can never forget a name that turns out to be a row's value.
        positions = [str(position) for position in sorted(profile.positions[name] + 1 for name in reasons)]
        audit.record("columns.held", actor=None, subject=table, positions=positions)


def _search(
    state: TableState | None,
    profile: Profile,
    rows: SnapshotFile,
    renamed: Names,
    since: ProfileRun | None,
    *,
    is_excerpt: bool,
) -> HoldSearch:
    past = _past_of(state, profile, renamed, since) if state and state.is_profiled else TablePast()
    values = ValueIndex(rows, profile.columns)
    sources = sources_for(state.table.pk if state else "", values, rows.fingerprint)
    search = HoldSearch(profile, rows, past, values, sources, is_excerpt)
    search.refuse_values_as_names()
    return search


def _past_of(state: TableState, profile: Profile, renamed: Names, since: ProfileRun | None) -> TablePast:
    flags, run = PersonalFlags.of(state), since or state.draft.run
    if not (since or is_same_header([renamed.get(name, name) for name in run.counts.by_name], profile.by_name)):
        # After a wrong file or reading, the usual columns are not new: they are compared with their own past.
        recent = state.table.profile_runs.select_related("snapshot").reverse()[:_PROFILES_LOOKED_BACK]
        run = next((one for one in recent if one.counts.by_name.keys() >= profile.by_name.keys()), run)
    signed = [one.submission.revision for one in (state.rounds.in_force, state.rounds.pending) if one]
    return TablePast(
        profile=run.profile(masked=()),
        snapshot=rows_of(run),
        flagged=flags.flagged,
        cleared=flags.cleared,
        shown=flags.shown,
        mapped=state.draft.source_map.source_names,
        signed={name for revision in signed for name in revision.source_map.source_names},
        missing=columns.missing_columns(state.table, cleared=flags.cleared),
        former={one.name: one.now for one in columns.former_names(state.table) if one.name not in profile.by_name},
    ).under({old: new for old, new in renamed.items() if new not in run.counts.by_name})
