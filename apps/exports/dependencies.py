"""The tables that go along with an approved map, because its files would not verify or build without them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from apps.accounts.models import User
from apps.builds.options import latest_checkpoint, options_for
from apps.builds.sharing import other_plans
from apps.core.errors import Conflict, Forbidden
from apps.exports.parts import parts_named
from apps.reviews.models import Submission
from apps.reviews.rounds import Round
from apps.sources.models import Table
from apps.workflow.state import TableState, state_of
from seshat_engine.sql.sharing import StarPlan


@dataclass(frozen=True)
class ExportDependency:
    state: TableState
    why: str

    @property
    def table_id(self) -> str:
        return self.state.table.pk

    @property
    def approval(self) -> Round:
        if self.state.rounds.in_force is None:
            raise Conflict(f"{self.table_id} has to go along, and has no approval in force. Have its map approved.")
        return self.state.rounds.in_force

    def objection(self, include: Collection[str]) -> str:
        objections = (part.objection(self.state) for part in parts_named(include) if self.state.rounds.in_force)
        return next((self._not_ready(one) for one in objections if one), "")

    @contextmanager
    def named_in_refusals(self) -> Iterator[None]:
        try:
            yield
        except Conflict as refusal:
            raise Conflict(self._not_ready(refusal)) from None

    def _not_ready(self, cause: object) -> str:
        return f"{self.table_id} has to go along, and is not ready: {cause}"


def dependencies_of(approved: Submission) -> list[ExportDependency]:
    """In dependency order. Each goes as its approval in force has it, which may be later than the one pinned."""
    seen, found = {approved.table_id}, []

    def visit(submission: Submission) -> None:
        for table_id, why in _relied_on(submission):
            if table_id not in seen:
                seen.add(table_id)
                state = state_of(table_id)
                if state.rounds.in_force:
                    visit(state.rounds.in_force.submission)
                found.append(ExportDependency(state, why))

    visit(approved)
    return found


def open_dependencies(approved: Submission, person: User) -> list[ExportDependency]:
    found = dependencies_of(approved)
    if Table.objects.closed_to(person).filter(pk__in=[one.table_id for one in found]).exists():
        raise Forbidden(
            "This table relies on one that is limited to named people, which would have to go along. "
            "An admin can add you."
        )
    return found


def _relied_on(submission: Submission) -> Iterator[tuple[str, str]]:
    source_map = submission.revision.source_map
    for lookup in source_map.lookups:
        yield lookup.table, f"{submission.table_id} looks it up"
    own = StarPlan(source_map, options_for(submission, latest_checkpoint(submission.table_id)))
    for table_id, other in sorted(other_plans(submission.table).items()) if own.needs else ():
        if built := sorted(label for label in own.needs if other.provides(label, own)):
            yield table_id, f"It builds {', '.join(built)} for {submission.table_id}"
