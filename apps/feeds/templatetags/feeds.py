"""Notices of open findings, for other apps' pages, and the parts of a verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal
from math import inf

from django import template

from apps.feeds.feed import Feed
from apps.feeds.models import FeedFinding
from apps.profiling.models import ProfileRun
from apps.reviews.models import Submission
from apps.workflow.state import TableState
from seshat_engine.arrivals import wording
from seshat_engine.arrivals.verdict import DataFigures, DataVerdict
from seshat_engine.plurals import counted, join_names

register = template.Library()
register.filter("some_names", join_names)

_TONES = {"breaking": "bad", "unusual": "warn", "routine": "good"}
_NOUNS = {"open": "open finding", "accepted": "accepted finding", "ended": "ended finding", "note": "note"}


@register.inclusion_tag("feeds/_notice.html")
def findings_notice(state: TableState) -> dict[str, object]:
    """For those who map, review and export."""
    return {"state": state, "feed": Feed(state) if state.is_profiled else None}


@register.inclusion_tag("feeds/_review_notice.html")
def review_notice(state: TableState, submission: Submission) -> dict[str, object]:
    """How data that came after a waiting submission breaks it."""
    feed = Feed(state)
    if feed.outdated_review != submission:
        return {}
    return {"is_pending": True} if feed.due or not feed.latest else {"breaks": feed.latest.breaks_in_review}


@register.inclusion_tag("feeds/_reader_notice.html")
def reader_notice(state: TableState) -> dict[str, object]:
    """For those who read numbers, which also rest on the tables that are looked up."""
    if not (state.is_profiled and state.rounds.in_force):
        return {}
    feed = Feed(state)
    tables = FeedFinding.objects.open().filter(table__in=[state.table.pk, *feed.map.others]).table_ids()
    return {"state": state, "tables": tables, "is_pending": not tables and feed.is_pending}


@register.filter
def with_verdicts(page: Iterable[ProfileRun], state: TableState) -> list[ProfileRun]:
    """Gives each profile its `alarms`, and says whether it `is_pending` or `is_in_doubt` from an earlier one."""
    runs, feed, alarms = list(page), Feed(state), defaultdict(list)
    found = state.table.findings.filter(raised_in__run__in=runs).exclude(level="note").select_related("acceptance")
    for finding in found.select_related("raised_in").defer("raised_in__verdict_json", "raised_in__totals"):
        alarms[finding.raised_in.run_id].append(finding)
    doubted_from = min((one.raised_in.run_id for one in feed.shown_findings), default=inf)
    pending_from = feed.due.run.pk if feed.due and feed.is_pending else inf
    for run in runs:
        vars(run).update(alarms=alarms[run.pk], is_pending=run.pk >= pending_from, is_in_doubt=run.pk > doubted_from)
    return runs


@register.filter
def sides_of(verdict: DataVerdict) -> list[DataFigures]:
    return [one for one in (verdict.before, verdict.added, verdict.after) if one]


@register.filter
def total(amount: Decimal | None) -> str:
    return "not known" if amount is None else wording.amount(amount)


@register.filter
def tone(word: str) -> str:
    return _TONES.get(word, "quiet")


@register.filter
def summed_up(findings: Iterable[FeedFinding]) -> str:
    """Such as "1 open finding, 2 notes"."""
    counts = Counter(one.status if one.status in _NOUNS else "ended" for one in findings)
    return ", ".join(counted(counts[status], noun) for status, noun in _NOUNS.items() if counts[status])


@register.filter
def in_short(number: Decimal | int | None) -> str:
    """For the label of a bar, whose title has the exact figure."""
    if number is None:
        return ""
    number = Decimal(number)
    for unit, suffix in ((10**9, "bn"), (10**6, "m"), (10**3, "k")):
        if abs(number) >= unit:
            return f"{number / unit:,.{0 if abs(number) >= 100 * unit else 1}f}{suffix}"
    return f"{number:.0f}"


@register.filter
def share_of(part: Decimal | int | None, whole: Decimal | int) -> str:
    """A bar's height in percent. It is at least a sliver, so that a little never looks like none."""
    return f"{max(100 * abs(Decimal(part)) / whole, 2):.1f}" if part else "0"
