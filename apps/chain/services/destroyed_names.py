"""Destroys column names with the data that they came from, since a row can be misread as the header.

Append-only records cannot forget a name. Of those, the revisions that have one are shown no more.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from apps.accounts.models import User
from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid
from apps.feeds import services as feeds
from apps.jobs.models import Job
from apps.mapping.models import Revision, TeamDefault
from apps.mapping.services import gold_names_of_others, revise
from apps.profiling.models import DRIFT, ProfileRun
from apps.profiling.services import amend_counts
from apps.sources import columns
from apps.sources.models import Delivery, Table
from apps.workflow.state import TableState
from seshat_engine.maps import chain
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.naming import bare, snake_case, unique_name
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import keep, personal
from seshat_engine.profile.destroyed_names import (
    DESTROYED_REASON,
    drift_without_names,
    is_positional,
    mention_of,
    without_names,
)
from seshat_engine.profile.holds.headers import is_same_header

HIDDEN_SUMMARY = "Not shown: it involves column names that were destroyed."


@dataclass(frozen=True)
class UploadHeader:
    """Column names that uploads were read with, less those that have been signed."""

    names: list[str]
    runs: list[ProfileRun]

    @property
    def id(self) -> str:
        return str(self.runs[0].pk)

    @property
    def is_data_destroyed(self) -> bool:
        return all(run.snapshot and run.snapshot.is_destroyed for run in self.runs)


def headers_of(table: Table) -> list[UploadHeader]:
    """The headers that have a name which could be destroyed, the latest first."""
    runs = defaultdict(list)
    for run in _upload_runs(table):
        runs[tuple(run.counts.by_name)].append(run)
    lasting = _lasting_names(table)
    headers = [
        UploadHeader([name for name in names if name not in lasting and not is_positional(name)], same)
        for names, same in runs.items()
    ]
    return [header for header in reversed(headers) if header.names]


def destroy(table: Table, header_ids: Collection[str] = (), *, reason: str = "", actor: User | None = None) -> None:
    """Destroys the chosen headers, and any of destroyed data that the current profile does not bear out.

    The caller holds the table's lock.
    """
    if not header_ids and not table.snapshots.filter(is_destroyed=True).exclude(delivery=None).exists():
        return
    state, headers = TableState(table), headers_of(table)
    chosen = [header for header in headers if header.id in header_ids]
    if len(chosen) != len(set(header_ids)):
        raise Conflict("Some of those names are gone already. Look at the list again.")
    if not all(header.is_data_destroyed for header in chosen):
        raise Invalid("Column names go only with their data. Choose every upload that has them too.")
    current = state.draft.run
    doomed = chosen + [
        header
        for header in headers
        if header.is_data_destroyed and not is_same_header(header.runs[0].counts.by_name, current.counts.by_name)
    ]
    in_use = {name for header in headers if not header.is_data_destroyed for name in header.names}
    if not any(current in header.runs for header in chosen):
        in_use |= current.counts.by_name.keys()
    if names := {name for header in doomed for name in header.names} - in_use:
        mention = mention_of({*names, *map(snake_case, names)})
        _clean_profiles(state, names)
        _clean_map(TableState(table), names, mention)
        _clean_results(TableState(table), names, mention)
        Delivery.objects.filter(meant_for=table, period__column__in=names).update(period=None)  # no file has it
        feeds.forget_names(table, names, mention)
        columns.destroy_names(table, names, mention)
        audit.record("names.destroyed", actor=actor, subject=table, columns=len(names), reason=reason.strip())


def hidden_revisions(table: Table, numbers: Collection[int]) -> set[int]:
    """Of these revisions, those whose map or whose change from the one before has a destroyed name."""
    if not (destroyed := columns.destroyed_names(table)):
        return set()
    revisions = table.revisions.filter(number__in={*numbers, *(number - 1 for number in numbers)})
    naming = {one.number for one in revisions if _has_any(one, destroyed)}
    return {number for number in numbers if naming & {number, number - 1}}


def require_shown(revision: Revision) -> None:
    if _has_any(revision, columns.destroyed_names(revision.table)):
        raise Conflict(f"{revision} has column names that were destroyed, so the map cannot go back to it.")


def _has_any(revision: Revision, destroyed: Collection[str]) -> bool:
    return any(columns.stand_in_for(name) in destroyed for name in revision.source_map.source_names)


def _upload_runs(table: Table) -> Iterable[ProfileRun]:
    runs = table.profile_runs.filter(snapshot__delivery__isnull=False)
    return runs.select_related("snapshot__delivery").defer("sealed_values", "drift_json")


def _lasting_names(table: Table) -> set[str]:
    """The names that people have signed or offered to other tables. Those records cannot lose them."""
    offered = TeamDefault.objects.filter(revision__table=table).values("revision")
    revisions = Revision.objects.filter(pk__in=offered.union(table.submissions.order_by().values("revision")))
    return {name for revision in revisions for name in revision.source_map.source_names}


def _clean_profiles(state: TableState, names: set[str]) -> None:
    flagged = state.questions.sensitive
    for run in state.table.profile_runs.defer("sealed_values").iterator(chunk_size=20):
        if (counts := without_names(run.counts, names, flagged)) != run.counts:
            amend_counts(run, counts)
        if (drift := drift_without_names(run.drift, names)) != run.drift:
            run.drift_json = DRIFT.dump_json(drift).decode()
            run.save(update_fields=["drift_json"])
        if run == state.draft.run:
            columns.record_columns(state.table, counts.by_name, sensitive=counts.sensitive_columns)


def _clean_map(state: TableState, names: set[str], mention: re.Pattern[str]) -> None:
    profile, source_map = state.draft.counts, state.draft.source_map.model_copy(deep=True)
    if source_map.unpivot:
        source_map.unpivot.columns = [name for name in source_map.unpivot.columns if name not in names]
        profile = state.draft.counts_under(source_map)
    is_emptied = source_map.unpivot and not source_map.unpivot.columns
    if is_emptied or any(column.source_name in names for column in source_map.key_columns or source_map.columns[:1]):
        # The map was made for that header, so none of it applies.
        profile = state.draft.run.counts
        source_map = chain.recommend_map(profile, state.table.pk, taken_names=gold_names_of_others(state.table))
        marked = state.masked - profile.sensitive_columns
        source_map = personal.hold(profile, source_map, dict.fromkeys(marked, "It was marked as personal."))
    elif listed := [column.source_name for column in source_map.columns if column.source_name in names]:
        for name in listed:
            personal.remove_rules(source_map, name, blank_tests_too=True)
        source_map = chain.add_new_columns(profile, keep.forget(profile, source_map, listed))
    successors = {one.now: one.name for one in columns.former_names(state.table) if one.name in names}
    for column in source_map.columns:
        if (column.is_flagged or successors) and mention.search(column.reason or ""):
            column.reason = DESTROYED_REASON
    for deviation in source_map.defaults.deviations:
        if mention.search(f"{deviation.reason} {deviation.fact}"):
            deviation.reason = deviation.fact = DESTROYED_REASON
    for now, former in successors.items():
        _name_afresh(source_map, snake_case(former), snake_case(now))
    revise(state.draft, source_map, summary="Removed the columns whose names were destroyed.", author=None)


def _name_afresh(source_map: SourceMap, destroyed: str, wanted: str) -> None:
    """A rename keeps the names in silver and gold, which were made from the destroyed one."""
    made_from = re.compile(rf"(?<![^_]){re.escape(destroyed)}(?![^_])")
    for name in sorted(filter(made_from.search, source_map.silver_names)):
        layout.rename(source_map, name, unique_name(made_from.sub(wanted, name), source_map.taken_silver_names))
    for dimension in source_map.gold_star.dimensions:
        if made_from.search(name := bare(dimension.name)):
            layout.rename_table(
                source_map, name, unique_name(made_from.sub(wanted, name), layout.gold_names(source_map))
            )
            dimension.surrogate_key = made_from.sub(wanted, dimension.surrogate_key)


def _clean_results(state: TableState, names: set[str], mention: re.Pattern[str]) -> None:
    for dry_run in state.table.dry_runs.iterator(chunk_size=20):
        if dry_run.snapshot_id != state.draft.run.snapshot_id or mention.search(dry_run.outcome_json):
            dry_run.delete()
    for job in Job.objects.filter(table_id=state.table.pk).exclude(error=""):
        if mention.search(job.error):
            Job.objects.filter(pk=job.pk).update(error=DESTROYED_REASON)
    for question in state.table.questions.exclude(key="").exclude(key__in=state.questions.raised):
        if question.column in names or mention.search(f"{question.key} {question.text} {question.why}"):
            question.key, question.column, question.chosen_over = f"destroyed:{question.number}", "", None
            question.text, question.why, question.default = "It was about a column whose name was destroyed.", "", ""
            question.save()
