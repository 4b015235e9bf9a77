"""Every change to a table's judgements, findings and expectation."""

import re
from collections.abc import Collection
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Max, Q, QuerySet

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import save_valid
from apps.feeds.feed import JUDGING_JOB, Feed
from apps.feeds.judging import JudgedData
from apps.feeds.models import WITHHELD, Closing, Expectation, FeedFinding, FindingAcceptance, Judgement, Occasion
from apps.feeds.versions import kept_snapshot
from apps.jobs import services as jobs
from apps.sources.models import Delivery, Table
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine.fingerprints import fingerprint

ACCEPTING_ROLES = Role.DATA_OWNER, Role.GOVERNANCE
EXPECTING_ROLES = Role.ANALYST, Role.DATA_OWNER


def follow_change(state: TableState) -> None:
    """After each change to a table, under its lock. A job that is under way queues the next as it ends."""
    _forget_masked(state)
    _reopen_unmended(state.table)
    if state.table.archived_at or any(job.kind == JUDGING_JOB for job in state.unfinished_jobs):
        return
    feed = Feed(state)
    if feed.due and not feed.is_stopped:
        jobs.enqueue(JUDGING_JOB, table_id=state.table.pk, actor=None, key=feed.due_key)


def judge_again(table_id: str, *, actor: User) -> None:
    actor.require(Role.ANALYST, *ACCEPTING_ROLES, to="have data judged again")
    with edit_table(table_id) as state:
        if (feed := Feed(state)).is_stopped:
            jobs.enqueue(JUDGING_JOB, table_id=table_id, actor=actor, key=feed.due_key)


def store(judged: JudgedData) -> None:
    """The caller holds the table's lock."""
    judged.judgement.save()
    for finding in (*judged.changed, *judged.raised):
        finding.save()
    opened = [one.level for one in judged.raised if one.level != "note" and not one.closed_as]
    closed = sum(bool(one.closed_as) for one in judged.changed)
    if opened or closed:
        counts = {"breaking": opened.count("breaking"), "unusual": opened.count("unusual"), "ended": closed}
        audit.record("findings.changed", actor=None, subject=judged.judgement.table, **counts)


def seen_mark(findings: Collection[FeedFinding]) -> str:
    """Of what a person was shown, so that they accept no finding that came or grew since."""
    return fingerprint([[one.pk, one.found.message] for one in findings])


def sender_ids(table: Table, findings: Collection[FeedFinding]) -> set[int]:
    """Who sent the deliveries that these findings were raised on."""
    numbers = {number for one in findings for number in one.raised_in.deliveries}
    sent = Q(meant_for=table, number__in=numbers)
    if any(one.raised_in.occasion == Occasion.LOOKUP for one in findings):
        sent |= Q(table__in=table.ids_with_looked_up - {table.pk})  # the newest that each holds
    return set(Delivery.objects.filter(sent).values_list("uploaded_by", flat=True))


def why_cannot_accept(feed: Feed, person: User) -> str:
    if not person.holds(*ACCEPTING_ROLES):
        return "If the data is right, a data owner or governance can accept it here."
    if person.pk in sender_ids(feed.state.table, feed.acceptable):
        return "You sent this data, so another data owner or governance must accept it."
    return ""


def accept(table_id: str, *, seen: str, reason: str, actor: User) -> None:
    """Accepts the open findings that can be. The data then counts as usual, and later data is judged against it."""
    actor.require(*ACCEPTING_ROLES, to="accept unusual data")
    actor.require_in_person(to="accept unusual data")
    if not reason.strip():
        raise Invalid("Say why this data is right.")
    with edit_table(table_id) as state:
        feed = Feed(state)
        if not feed.acceptable or seen != seen_mark(feed.acceptable):
            raise Conflict("The findings have changed since you opened the page. Read them again.")
        if objection := why_cannot_accept(feed, actor):
            raise Forbidden(objection)
        for finding in feed.acceptable:
            save_valid(
                FindingAcceptance(
                    table=state.table, finding=finding, accepted_by=actor, signed_as=str(actor), reason=reason.strip()
                )
            )
        kinds = [str(one.found.kind) for one in feed.acceptable]
        audit.record("findings.accepted", actor=actor, subject=state.table, kinds=kinds, reason=reason.strip())


def expect(table_id: str, frequency: str, grace_days: int, *, actor: User) -> None:
    """With no frequency, the table is never late."""
    actor.require(*EXPECTING_ROLES, to="say how often data is expected")
    with edit_table(table_id) as state:
        expectation = Expectation.objects.filter(table=state.table).first() or Expectation(table=state.table)
        if frequency:
            expectation.frequency, expectation.grace_days = frequency, grace_days
            save_valid(expectation)
        else:
            Expectation.objects.filter(table=state.table).delete()
        grace = grace_days if frequency else None
        audit.record(
            "deliveries.expected", actor=actor, subject=state.table, frequency=frequency or "never", grace_days=grace
        )


def forget_names(table: Table, names: Collection[str], mention: re.Pattern[str]) -> None:
    """Takes destroyed column names out of what was judged. The caller holds the table's lock."""
    for finding in table.findings.iterator(chunk_size=20):
        found = finding.found
        if {*found.columns, found.subject}.intersection(names) or mention.search(f"{found.message} {found.subject}"):
            finding.finding_json["subject"] = ""
            _withhold(finding)
    for judgement in table.judgements.iterator(chunk_size=20):
        headline = judgement.verdict.after.headline if judgement.verdict else ""
        if not set(names).isdisjoint(judgement.columns) or mention.search(headline):
            _forget_figures(table.judgements.filter(pk=judgement.pk))
    table.judgements.exclude(in_review=None).update(in_review=None, breaks_in_review=[])


def snapshots_in_use() -> list[UUID]:
    """Those that the next data will be judged against, and those whose rows an open finding shows."""
    last_ids = Judgement.objects.values("table").annotate(last=Max("pk")).values("last")
    versions = [
        (one.table_id, one.data) for one in Judgement.objects.filter(pk__in=last_ids).only("table", "data_json")
    ]
    findings = FeedFinding.objects.open().select_related("counted_in").defer("finding_json", "counted_in__verdict_json")
    for finding in findings:
        needed = finding.baseline, finding.compared, finding.counted_in.data
        versions += [(finding.table_id, one) for one in needed if one]
    wanted = {pair for table_id, one in versions for pair in ((table_id, one.own), *one.looked_up.items())}
    return [snapshot.pk for pair in wanted if (snapshot := kept_snapshot(*pair))]


def _reopen_unmended(table: Table) -> None:
    """The delivery that ended them was taken back, so the next judgement must decide on them again."""
    taken_back = Delivery.objects.filter(meant_for=table).exclude(taken_back_at=None).order_by().values("number")
    mended = table.findings.filter(closed_as=Closing.REPLACED, closed_in__occasion=Occasion.DATA)
    mended.filter(closed_in__deliveries__overlap=ArraySubquery(taken_back)).update(closed_as="", closed_in=None)


def _forget_masked(state: TableState) -> None:
    """A total, a day or a range tells of a column's values, so they go when the column is masked."""
    if masked := sorted(state.masked):
        _forget_figures(state.table.judgements.filter(columns__overlap=masked))
        for finding in state.table.findings.filter(columns__overlap=masked):
            _withhold(finding)


def _forget_figures(judgements: QuerySet[Judgement]) -> None:
    for finding in FeedFinding.objects.filter(counted_in__in=judgements):
        _withhold(finding)
    judgements.update(verdict_json=None, totals={}, columns=[])


def _withhold(finding: FeedFinding) -> None:
    bare: dict[str, object] = {"message": WITHHELD, "columns": [], "amount": None}
    finding.finding_json, finding.columns, finding.headline = finding.finding_json | bare, [], ""
    finding.save()
