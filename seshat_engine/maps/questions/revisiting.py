"""Keeps a question answerable after one of its options was chosen, though that may have ended what it asked about."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.questions.model import Option, RaisedQuestion

BACK = "back"


def with_way_back(raised: RaisedQuestion, earlier: RaisedQuestion) -> RaisedQuestion:
    """The question as the map raises it now, also offering what the map said before the choice."""
    if earlier.restore is None or earlier.current == raised.current:
        return raised
    return replace(raised, options=(*raised.options, _way_back(earlier, earlier.restore)))


def held_over(earlier: RaisedQuestion, source_map: SourceMap, chosen: str, *, still_stands: bool) -> RaisedQuestion:
    """A question that the map raised only until the option labelled `chosen` was applied."""
    options: list[Option] = []
    if restore := earlier.restore:
        others = [one for one in earlier.options if one.label != chosen or not still_stands]
        options = [replace(one, apply=partial(_in_turn, restore, one.apply)) for one in others]
        options.append(_way_back(earlier, restore))
    current = earlier.describe(source_map) if earlier.describe else f"{chosen}."
    # It has no fingerprint, so an answer stands while the rules in `concerns` do.
    return replace(earlier, current=current, fingerprint="", options=tuple(options), unmasks=False)


def _way_back(earlier: RaisedQuestion, restore: Callable[[SourceMap], SourceMap]) -> Option:
    return Option(BACK, f"As the map was before: {earlier.current}", restore)


def _in_turn(
    first: Callable[[SourceMap], SourceMap], second: Callable[[SourceMap], SourceMap], source_map: SourceMap
) -> SourceMap:
    return second(first(source_map))
