"""What a person can do next about a table's feed. The first is the one that the page recommends."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.urls import reverse

from apps.feeds.feed import Feed
from apps.feeds.models import Occasion

_MENDED_IN_THE_MAP = {"unmapped", "column_new"}
_STEPS = {"personal_data": "personal", "unmapped": "derive", "column_new": "keep"}
_MOST_DELIVERIES = 3


@dataclass(frozen=True)
class FeedAction:
    title: str
    url: str


def ways_to_mend(feed: Feed) -> list[FeedAction]:
    """For an analyst, while findings are open."""
    if not feed.shown_findings:
        return []
    state, kinds = feed.state, {one.found.kind for one in feed.breaking or feed.unusual}
    mend = FeedAction("Change the map", reverse("steps:step", args=[state.table.pk, _step_for(kinds)]))
    is_changed = feed.map.submission is not None and feed.map.revision.number < _last_edit(feed)
    if is_changed:
        mend = FeedAction("Have the changed map approved", state.table.get_absolute_url())
    actions = [mend, *_taking_back(feed)] if is_changed or kinds <= _MENDED_IN_THE_MAP else [*_taking_back(feed), mend]
    if "column_gone" in kinds:
        rename = FeedAction("Declare a rename", reverse("renames:declare", args=[state.table.pk]))
        has_successor = any(one.found.kind == "column_new" for one in feed.shown_findings)
        actions.insert(0 if has_successor and not is_changed else len(actions), rename)
    return actions


def _step_for(kinds: Collection[str]) -> str:
    return next((step for kind, step in _STEPS.items() if kind in kinds), "columns")


def _last_edit(feed: Feed) -> int:
    """The last revision that a person made. A new column makes one by itself."""
    return feed.state.table.revisions.exclude(author=None).values_list("number", flat=True).last() or 0


def _taking_back(feed: Feed) -> Iterator[FeedAction]:
    """Each delivery that came alone and has an open finding: the gravest first, and of those the newest."""
    gravest_first = sorted(feed.shown_findings, key=lambda one: (one.level, -one.raised_in_id))
    arrivals = (one.raised_in.deliveries for one in gravest_first if one.raised_in.occasion == Occasion.DATA)
    for number in list(dict.fromkeys(one[0] for one in arrivals if len(one) == 1 and one[0] > 1))[:_MOST_DELIVERIES]:
        url = reverse("sources:take_back", args=[feed.state.table.pk, number])
        yield FeedAction(f"Take delivery {number} back", url)
