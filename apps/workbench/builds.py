"""What a table's build asks of people elsewhere in the workbench."""

from collections.abc import Iterator

from django.urls import reverse

from apps.builds.reconciled import latest_reconciled
from apps.reviews.rounds import Rounds
from apps.workbench.models import InboxItem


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
