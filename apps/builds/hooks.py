"""The inbox items and the export part that builds register."""

from collections.abc import Iterator

from django.urls import reverse

from apps.builds.build import build_of
from apps.builds.reconciliations import latest_reconciliation
from apps.builds.services import receipts
from apps.builds.services.job_steps import prepare_drafts
from apps.builds.states import incremental_state, rehearsal_state
from apps.workflow.models import InboxItem
from apps.workflow.registry import ExportPart, Hooks
from apps.workflow.state import TableState
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.plurals import join_names


def _explanations_to_accept(state: TableState) -> Iterator[InboxItem]:
    rounds = state.rounds
    last = latest_reconciliation(rounds.in_force.submission) if rounds.in_force else None
    if last is None or last.explanation is None or last.acceptance or last.is_stale:
        return
    for person in rounds.table.readers:
        if not last.why_cannot_accept(person):
            yield InboxItem(
                table=rounds.table,
                key=f"explanation {last.explanation.pk} {person.pk}",
                kind=InboxItem.Kind.QUESTION,
                person=person,
                text=f"{last.explanation.signed_as} has explained a gap in the warehouse. Do you accept that?",
                url=reverse("builds:reconciliation", args=[rounds.table.pk]),
            )


def _sql_files(state: TableState) -> dict[str, str]:
    build = build_of(state)
    return sql_files(build.drafts) | {f"warehouse/receipts/{state.table.pk}.json": receipts.receipts_json(build)}


def _sql_note(state: TableState) -> str:
    notes = {"passed": "Their rehearsal passed.", "failed": "Their rehearsal failed, and the export will say so."}
    build = build_of(state)
    proof = notes.get(rehearsal_state(build).name, "They have not been rehearsed, and the export will say so.")
    shared = join_names([f"gold.{name}" for name in build.options.shared]) if build.options.shared else ""
    needs = f" They need {shared} from another map." if shared else ""
    if first := [one.table_id for one in build.needed_first]:
        needs += f" They run after the drafts of {join_names(first)}."
    incremental = " an incremental build," if incremental_state(build) == "drafted" else ""
    return f"Migrations for silver and gold,{incremental} and a dbt project. {proof}{needs}"


HOOKS = Hooks(
    inbox_items=_explanations_to_accept,
    export_parts=[
        ExportPart("sql", "SQL drafts", _sql_files, _sql_note, lambda state: build_of(state).objection, prepare_drafts)
    ],
)
