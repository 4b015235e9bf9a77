"""Maps that come from somewhere else: a file, another table, a team default or an earlier revision.

Each is first a proposal, which changes nothing. Applying it is an edit like any other.
"""

from dataclasses import dataclass, field, replace

from apps.accounts.models import User
from apps.chain.services import destroyed_names
from apps.chain.services.maps import edit_map
from apps.core.errors import Conflict
from apps.mapping import team_defaults
from apps.mapping.draft import Draft
from apps.mapping.models import Origin, Revision, TeamDefault
from apps.mapping.services import gold_names_of_others
from apps.mapping.undo import undo_targets
from apps.sources.models import Table
from apps.workflow.state import TableState, state_of
from seshat_engine.maps import chain, column_sheet, reuse
from seshat_engine.maps.decision_methods import DecisionMethod
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.loading import load_map
from seshat_engine.maps.reuse.fitting_unpivot import fit_unpivot
from seshat_engine.readers.text import decode_document


@dataclass(frozen=True)
class MapProposal:
    table_id: str
    seen_revision: int
    source_map: SourceMap
    summary: str
    origin: str = ""
    notes: list[str] = field(default_factory=list)  # what does not carry over
    warnings: list[str] = field(default_factory=list)

    @property
    def is_decided(self) -> bool:
        """The analyst wrote a sheet's changes, so they need not confirm them again."""
        return self.origin == Origin.SHEET


def from_file(state: TableState, content: bytes) -> MapProposal:
    text, warnings = decode_document(content, "This file")
    return replace(_from_imported(state, load_map(text)), warnings=warnings)


def _from_imported(state: TableState, imported: SourceMap) -> MapProposal:
    taken = gold_names_of_others(state.table)
    fitted = fit_unpivot(state.draft.run.counts, imported)
    profile = state.draft.counts_under(fitted.source_map)
    reused = reuse.adopt_import(profile, fitted.source_map, state.table.pk, taken_names=taken)
    return _proposal(state, replace(reused, notes=fitted.notes + reused.notes), "Imported a source map.", Origin.FILE)


def from_table(state: TableState, table: Table) -> MapProposal:
    other = TableState(table)
    fitted = fit_unpivot(state.draft.run.counts, other.draft.source_map)
    reused = reuse.start_from(
        state.draft.counts_under(fitted.source_map),
        state.draft.source_map,
        fitted.source_map,
        taken_names=gold_names_of_others(state.table),
        sensitive=state.questions.sensitive | other.questions.sensitive,
    )
    reused = replace(reused, notes=fitted.notes + reused.notes)
    return _proposal(state, reused, f"Started from revision {other.draft.revision.number} of {table}.", Origin.TABLE)


def from_default(state: TableState, default: TeamDefault) -> MapProposal:
    if not default.is_offered:
        raise Conflict(f"{default} is no longer offered. Choose a current team default.")
    reused = reuse.apply_default(
        state.draft.counts,
        state.draft.source_map,
        team_defaults.choices_of(default),
        sensitive=state.questions.sensitive,
        taken_names=gold_names_of_others(state.table),
    )
    return _proposal(state, reused, f"Applied the team default {default}.", Origin.DEFAULT)


def sheet_stamp(revision: Revision) -> str:
    """The fingerprint tells it from a table of the same name on another instance."""
    return f"{revision.table_id}, revision {revision.number}, {revision.fingerprint[:8]}"


def from_sheet(state: TableState, file_name: str, content: bytes) -> MapProposal:
    draft, (rows, warnings) = state.draft, column_sheet.read_rows(file_name, content)
    stamped = {sheet_stamp(one): one for one in state.table.revisions.defer("document")}
    applied = column_sheet.apply_sheet(
        state.profile,
        draft.source_map,
        rows,
        map_stamped=lambda stamp: draft.with_current_names(stamped[stamp]).source_map if stamp in stamped else None,
        taken_names=gold_names_of_others(state.table),
    )
    summary, warnings = "Applied a column sheet.", warnings + applied.warnings
    return MapProposal(
        state.table.pk, draft.revision.number, applied.source_map, summary, Origin.SHEET, warnings=warnings
    )


def from_revision(state: TableState, revision: Revision) -> MapProposal:
    """Proposes an earlier revision. Columns that the source has gained since get their recommended entries."""
    destroyed_names.require_shown(revision)
    earlier = state.draft.with_current_names(revision).source_map
    restored = chain.add_new_columns(state.draft.counts_under(earlier), earlier)
    return MapProposal(
        state.table.pk, state.draft.revision.number, restored, f"Went back to revision {revision.number}."
    )


def undo(state: TableState) -> MapProposal:
    if (change := undo_targets(state.table).to_undo) is None:
        raise Conflict("There is no change to undo.")
    earlier = from_revision(state, state.table.revisions.get(number=change.number - 1))
    return replace(earlier, summary=f"Undid revision {change.number}.", origin=Origin.UNDO)


def redo(state: TableState) -> MapProposal:
    if (change := undo_targets(state.table).to_redo) is None:
        raise Conflict("There is no change to redo.")
    return replace(from_revision(state, change), summary=f"Redid revision {change.number}.", origin=Origin.REDO)


def apply(proposal: MapProposal, *, warns_of_review: bool, actor: User) -> Draft:
    """Applies a proposal, unless the map has changed since it was made."""
    unchanged = set(state_of(proposal.table_id).draft.subjects)
    return edit_map(
        proposal.table_id,
        lambda _profile, _current: proposal.source_map,
        seen_revision=proposal.seen_revision,
        summary=proposal.summary,
        decides=lambda subject: proposal.is_decided and bool(subject.name) and subject not in unchanged,
        method=DecisionMethod.SHEET,
        reason="From a column sheet.",
        origin=proposal.origin,
        warns_of_review=warns_of_review,
        actor=actor,
    )


def _proposal(state: TableState, reused: reuse.ReuseResult, summary: str, origin: Origin) -> MapProposal:
    return MapProposal(state.table.pk, state.draft.revision.number, reused.source_map, summary, origin, reused.notes)
