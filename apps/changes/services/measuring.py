"""The desk's background work. Each result stores a fingerprint of its inputs, so a late one is never current."""

from collections.abc import Iterator

from django.utils import timezone

from apps.accounts.models import User
from apps.builds import sandbox
from apps.changes.desk import Desk
from apps.changes.models import Measurement
from apps.changes.people import EDITOR_ROLES
from apps.changes.services import queueing
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.workflow.signed_rows import signed_rows
from seshat_engine.changes.conformance import check_snapshot
from seshat_engine.changes.cost import review_queries
from seshat_engine.changes.totals import against_controls
from seshat_engine.progress import Progress
from seshat_engine.sql.reconciliation.model import AmountTolerance


def start_source_check(desk: Desk, *, actor: User) -> Job:
    actor.require(*EDITOR_ROLES, to="check the source")
    return jobs.enqueue_once(queueing.SOURCE_CHECK, table_id=desk.table.pk, actor=actor)


def start_query_review(desk: Desk, *, actor: User) -> Job:
    actor.require(*EDITOR_ROLES, to="have queries reviewed")
    sandbox.require()
    return jobs.enqueue_once(queueing.QUERY_REVIEW, table_id=desk.table.pk, actor=actor)


def check_source(desk: Desk, progress: Progress) -> Iterator[Measurement]:
    """Runs the contract tests and the comparison of totals that are still missing. The caller saves them."""
    blueprint, kind = desk.build.blueprint, Measurement.Kind
    for target in reversed(desk.snapshots_to_test):  # latest first, since the approved one may have been destroyed
        if desk.contract and not desk.measured(kind.CONFORMANCE, target.basis):
            tested = check_snapshot(
                desk.contract,
                # New lines come with new orders, so the latest rows meet the other tables' latest.
                signed_rows(desk.build.submission, target.snapshot, target.newer_elsewhere),
                blueprint.source_map,
                timezone.localtime(target.snapshot.created_at),
                before=target.before.open() if target.before and not target.before.is_gone else None,
                progress=progress,
            )
            yield Measurement(table=desk.table, kind=kind.CONFORMANCE, basis=target.basis, content=tested.to_plain())
    if desk.control_totals and not desk.against_totals:
        progress.report("Comparing the control totals")
        compared = against_controls(
            signed_rows(desk.build.submission), blueprint, desk.control_totals, AmountTolerance()
        )
        yield Measurement(table=desk.table, kind=kind.TOTALS, basis=desk.totals_basis, content=compared.to_plain())


def plan_queries(desk: Desk, progress: Progress) -> Measurement:
    facts, url = desk.facts, sandbox.checked_url(ask_warehouses=False)
    drafts, snapshot = facts.release.drafts, desk.build.snapshot.open()
    reviews = review_queries(
        url, drafts, snapshot, desk.answers.pasted, facts.sensitive, progress, looked_up=desk.build.rehearsed_first
    )
    content = [one.to_plain() for one in reviews]
    return Measurement(table=desk.table, kind=Measurement.Kind.QUERIES, basis=drafts.sql_hash, content=content)
