"""What an approval does to the approvals of the tables that look its table up."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from apps.accounts.models import User
from apps.audit import services as audit
from apps.mapping.models import Revision
from apps.reviews.rounds import Approvals
from apps.sources.models import Table


def reopened_by_approving(revisions: Collection[Revision]) -> list[str]:
    """The other tables whose approvals would go out of force."""
    others = _looking_up({revision.table_id for revision in revisions})
    return sorted(Approvals().in_force(others).keys() - Approvals(assuming=revisions).in_force(others).keys())


@contextmanager
def logging_effects(table_ids: Collection[str], *, actor: User) -> Iterator[None]:
    """Logs each other approval that the block takes out of force, or brings back. The caller holds the locks."""
    others = _looking_up(table_ids)
    before = Approvals().in_force(others)
    yield
    approvals = Approvals()
    after = approvals.in_force(others)
    for table_id in sorted(before.keys() ^ after.keys()):
        signed = (before | after)[table_id].submission
        causes = [loose.table_id for loose in approvals.loose_pins(signed)]
        action = "approval.reopened" if causes else "approval.back_in_force"
        revision = signed.revision.number
        audit.record(action, actor=actor, subject=signed.table, revision=revision, digest=signed.digest, changed=causes)


def _looking_up(table_ids: Collection[str]) -> set[str]:
    return Table.ids_with_dependants(table_ids) - set(table_ids)
