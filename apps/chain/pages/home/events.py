"""The audit log's events as the pages show them: with names, reasons and links, all of which can be searched.

Events never change, so what one lacks is looked up in the record that was made with it.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

from django.db.models import (
    BigIntegerField,
    Case,
    F,
    Func,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    UUIDField,
    Value,
    When,
)
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce, Concat, NullIf, Substr
from django.utils import timezone

from apps.accounts.models import User
from apps.audit.models import Event
from apps.chain.pages.home.event_links import url_of
from apps.jobs.models import Job
from apps.reviews.models import Ending, Remark, Submission
from apps.sources.models import Table
from seshat_engine.markup.escaping import without_passwords

_ENDINGS = [f"map.{kind}" for kind in Ending.Kind]
_WHILE_WAITING = ["map.submitted", "map.handed_over", "map.approved"]


@dataclass(frozen=True)
class EventLine:
    event: Event
    who: str
    details: list[tuple[str, str]]
    words: str  # a person's reason or comment, or the cause of a failure
    url: str
    is_about_removed: bool


def all_events() -> QuerySet[Any]:
    """With `about`, which tells a removed table from a later one that has its id."""
    removed = Table.with_removed.exclude(last_event_id=None).values_list("former_id", "last_event_id", "pk")
    return Event.objects.with_about((f"table:{was}", last or 0, f"table:{now}") for was, last, now in removed)


def with_context(events: QuerySet[Event]) -> QuerySet[Event]:
    """Adds `who` as they were named then, `name_now`, `words`, and the `submission_id` of an event about a review."""
    name = User.objects.filter(username=OuterRef("actor")).values("full_name")
    of_actor = Event.objects.filter(subject=Concat(Value("person:"), OuterRef("actor")), action="person.renamed")
    name_then = of_actor.filter(pk__gte=OuterRef("pk")).values(old=KT("details__old"))[:1]
    endings, remarks = (_made_with_event(model.objects.all(), "submission__") for model in (Ending, Remark))
    job = Job.objects.filter(pk=Cast(OuterRef("job_id"), UUIDField()))
    return events.alias(table_id=Substr("about", len("table:") + 1), digest=KT("details__digest")).annotate(
        job_id=KT("details__job"),
        name_now=Coalesce(Subquery(name), NullIf("actor", Value("")), Value("Seshat Web")),
        who=Coalesce(Subquery(name_then), "name_now", output_field=TextField()),
        words=Case(
            When(action__in=_ENDINGS, then=endings.values("reason")[:1]),
            When(action="map.commented", then=remarks.values("text")[:1]),
            When(action__endswith=".failed", then=job.values("error")[:1]),
            default=KT("details__reason"),
            output_field=TextField(),
        ),
        submission_id=Case(
            When(action__in=_ENDINGS, then=endings.values("submission")[:1]),
            When(action="map.commented", then=remarks.values("submission")[:1]),
            When(action__in=_WHILE_WAITING, then=_made_with_event(Submission.objects.all()).values("id")[:1]),
            output_field=BigIntegerField(),
        ),
    )


def matching(events: QuerySet[Event], search: str) -> QuerySet[Event]:
    """Of events `with_context`, those whose line shows every word."""
    local_time = Func(Value(timezone.get_current_timezone_name()), F("created_at"), function="timezone")
    parts = (
        Func(local_time, Value("FMDD Mon YYYY HH24:MI"), function="to_char", output_field=TextField()),
        "who",
        "name_now",
        "actor",
        Case(When(via_token=True, then=Value("by token"))),
        "action",
        "subject",
        Case(When(~Q(about=F("subject")), then=Value("removed"))),
        "words",
        Cast("details", TextField()),
    )
    text = Concat(*(piece for part in parts for piece in (part, Value(" "))), output_field=TextField())
    events = events.alias(text=text)
    for word in (one.strip(",;") for one in search.split()):  # a line puts these between its parts
        as_json = json.dumps(word, ensure_ascii=False)[1:-1]
        events = events.filter(text__iregex="|".join(map(_in_any_case, {word, as_json})))
    return events


def _in_any_case(word: str) -> str:
    """A pattern for the word. The database may know the upper and lower case of ASCII letters only."""
    return "".join(
        f"(?:{one}|{one.swapcase()})" if one.isalpha() and not one.isascii() else re.escape(one) for one in word
    )


def line_of(event: Any, person: User) -> EventLine:
    """`event` comes from `with_context`."""
    details = [(name, text) for name, text in event.display_details if name not in ("reason", "job")]
    words = without_passwords(event.words or "")
    is_about_removed = event.about != event.subject
    url = "" if is_about_removed else url_of(event, event.submission_id, person)
    return EventLine(event, event.who, details, words, url, is_about_removed)


def _made_with_event(records: QuerySet[Any], path: str = "") -> QuerySet[Any]:
    """Latest first, so the first is the event's own. The same digest can be submitted in several rounds."""
    about = {f"{path}table": OuterRef("table_id"), f"{path}digest": OuterRef("digest")}
    return records.filter(created_at__lte=OuterRef("created_at"), **about).order_by("-id")
