"""Finds the counts in a map's reasons that were taken on other rows than the profile's.

They are marked where they are shown, and never rewritten: that would be a new revision, which needs a new review.
"""

import re
from collections.abc import Iterable, Iterator

from seshat_engine.maps.defaults import departures
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.profile_facts import shape_fact
from seshat_engine.maps.steps import filters, keep
from seshat_engine.profile.model import Profile

OUTDATED = "counted on other data"

_FIGURE = re.compile("[0-9][0-9,]*")
_ALL_ROWS = re.compile(r"(?:[0-9] of|values? in|Measured on) ([0-9][0-9,]*) rows?\b(?! tested)")


def has_figures(text: str | None) -> bool:
    return bool(_FIGURE.search(text or ""))


def outdated_texts(profile: Profile, source_map: SourceMap) -> frozenset[str]:
    """The columns' and filters' reasons, and the deviations' facts, that this profile would not give."""
    if profile.row_count is None:
        return frozenset()
    return frozenset(
        text for text, facts in _citations(profile, source_map) if text and _is_outdated(text, facts, profile.row_count)
    )


def _citations(profile: Profile, source_map: SourceMap) -> Iterator[tuple[str | None, list[str]]]:
    """Each text that may cite a fact, with the facts that it could cite now."""
    advice = keep.recommendations(profile)
    for column in source_map.columns:
        stats = profile.by_name.get(column.source_name)
        yield column.reason, [advice[stats.name].fact, shape_fact(profile, stats)] if stats else []
    if source_map.row_filters:
        offers = filters.offers(profile, source_map.model_copy(update={"row_filters": []}))
        yield from ((rule.reason, [offer.fact for offer in offers]) for rule in source_map.row_filters)
    found = departures(profile, source_map)
    for deviation in source_map.defaults.deviations:
        facts = list(dict.fromkeys(one.fact for one in found if one.id == deviation.id))
        yield deviation.fact, [*facts, " ".join(facts)]


def _is_outdated(text: str, facts: list[str], row_count: int) -> bool:
    if text in facts:
        return False
    totals = {int(total.replace(",", "")) for total in _ALL_ROWS.findall(text)}
    return bool(totals - {row_count}) or _without_figures([text]) <= _without_figures(facts)


def _without_figures(texts: Iterable[str]) -> set[str]:
    return {_FIGURE.sub("0", text) for text in texts}
