"""How far the calendar reaches. A map may stretch it beyond its rows' dates with the kit's `span`."""

from datetime import date

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.types import SilverType, parse_constant


def pinned_ends(source_map: SourceMap) -> dict[str, date]:
    """The days that `span` gives under `from` and `to`."""
    calendar = source_map.gold_star.date_dimension
    span = (calendar.model_extra or {}).get("span") if calendar else None
    written = span if isinstance(span, dict) else {}
    ends = {end: parse_constant(str(written.get(end)), SilverType("date")) for end in ("from", "to")}
    return {end: day for end, day in ends.items() if isinstance(day, date)}


def calendar_days(source_map: SourceMap, outcome: Outcome) -> int | None:
    if outcome.date_span is None:
        return None
    (first, last), pinned = outcome.date_span, pinned_ends(source_map)
    return (max(last, pinned.get("to", last)) - min(first, pinned.get("from", first))).days + 1
