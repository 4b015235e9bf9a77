"""From where a table stands to its build, and whom the build is waiting for."""

from collections.abc import Iterator

from django.urls import reverse

from apps.builds.build import Build
from apps.builds.reconciled import latest_reconciled
from apps.reviews.rounds import Rounds
from apps.workbench.models import InboxItem
from apps.workbench.state import TableState


def build_of(state: TableState) -> Build:
    """Refuses a table that has no approval in force."""
    return Build.of(state.rounds, state.memo.masked if state.rounds.in_force else ())


def explanations_to_accept(rounds: Rounds) -> Iterator[InboxItem]:
    last = latest_reconciled(rounds.in_force.submission) if rounds.in_force else None
    if last is None or last.explanation is None or last.acceptance or last.is_stale:
        return
    for person in rounds.table.readers:
        if not last.bar_to_accepting(person):
            yield InboxItem(
                table=rounds.table,
                key=f"explanation {last.explanation.pk} {person.pk}",
                kind=InboxItem.Kind.QUESTION,
                person=person,
                text=f"{last.explanation.signed_as} has explained a gap in the warehouse. Do you accept that?",
                url=reverse("builds:reconciliation", args=[rounds.table.pk]),
            )
