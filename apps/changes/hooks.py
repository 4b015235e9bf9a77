"""The inbox items and the export part that the change desk registers."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import Role
from apps.changes.desk import Desk, desk_of
from apps.changes.models import Statement
from apps.changes.people import is_named, name_of
from apps.changes.services import contracts, packets
from apps.core.errors import Gone
from apps.workflow.models import InboxItem
from apps.workflow.registry import ExportPart, Hooks
from apps.workflow.state import TableState
from seshat_engine.changes.gaps import findings_of
from seshat_engine.changes.odcs.writing import contract_path
from seshat_engine.errors import InputError

# The gaps that only one person's signature closes, and the page on which it is given.
_SIGNED_ON = {
    "contract_unapproved": "contract",
    "scope_unapproved": "signatures",
    "acknowledgment_missing": "signatures",
    "test_not_approved": "signatures",
    "test_removed": "signatures",
    "reconciliation_pending": "signatures",
    "review_missing": "signatures",
}


class _WaitingFor(NamedTuple):
    name: str  # of the person asked
    key: str
    text: str
    url: str


def _inbox_items(state: TableState) -> list[InboxItem]:
    """A table with no contract and no request asks nothing of anyone, so a team that only maps sees nothing."""
    if state.rounds.in_force is None:
        return []
    if not Statement.objects.filter(table=state.table, topic__in=["contract", "request"]).exists():
        return []
    desk, people, items = desk_of(state), list(state.table.readers), {}
    with suppress(InputError, Gone):  # evidence that the desk cannot read must not hold up work on the map
        for wait in chain(_breach_items(desk), _release_items(desk)):
            if not wait.name:
                continue
            person = next((one for one in people if is_named(one, wait.name)), None)
            key = f"change {wait.key} {person.pk if person else wait.name[-64:]}"
            items[key] = InboxItem(
                table=state.table,
                key=key,
                kind=InboxItem.Kind.CHANGE,
                person=person,
                role=Role.GOVERNANCE,
                text=wait.text if person else f"The desk waits for {wait.name}, who cannot open it. Name someone else.",
                url=wait.url if person else reverse("changes:answers", args=[state.table.pk]),
                is_announced=True,  # the desk sends nothing
            )
    return list(items.values())


def _breach_items(desk: Desk) -> Iterator[_WaitingFor]:
    if (tested := desk.latest_conformance) and tested.breaches and desk.contract:
        text = " ".join(["The latest snapshot breaks the source contract.", *(one.message for one in tested.breaches)])
        url = reverse("changes:contract", args=[desk.table.pk])
        yield _WaitingFor(desk.contract.owner, f"breach {tested.snapshot_fingerprint}", text, url)


def _release_items(desk: Desk) -> Iterator[_WaitingFor]:
    """Nobody is asked to sign until someone has said why this revision is wanted."""
    if not desk.request.reason:
        return
    submission = desk.build.submission
    revision, last = submission.revision.number, packets.packets_of(desk.table.pk).filter(submission=submission).last()
    if last and last.review and last.review.verdict == "approved":
        return
    if last and last.review:
        text = f"{last.review.by} returned the packet for revision {revision}: {last.review.comment}"
        yield _WaitingFor(name_of(last.issued_by), f"returned {last.pk}", text, last.get_absolute_url())
    elif last and not packets.why_stale(last, desk):
        text = f"{last.issued_by} asks for your review of the packet for revision {revision}."
        if last.is_issued_by_approver:
            text = f"You issued the packet for revision {revision}, so cannot approve it. Have someone else issue one."
        yield _WaitingFor(last.packet.approver, f"packet {last.pk}", text, last.get_absolute_url())
    owed = defaultdict(list)
    for finding in findings_of(desk.facts, timezone.now().date()):
        if finding.kind in _SIGNED_ON:
            owed[finding.person, _SIGNED_ON[finding.kind]].append(finding.message)
    for (name, page), messages in owed.items():
        text = f"Revision {revision} awaits your signature. {' '.join(messages)}"
        yield _WaitingFor(name, f"{page} {submission.pk}", text, reverse(f"changes:{page}", args=[desk.table.pk]))


def _contract_files(state: TableState) -> dict[str, str]:
    return {contract_path(state.table.pk): contracts.as_odcs(desk_of(state))}


HOOKS = Hooks(
    inbox_items=_inbox_items,
    export_parts=[
        ExportPart(
            "contract", "Source contract", _contract_files, lambda state: "As ODCS 3. A draft until it has an owner."
        )
    ],
)
