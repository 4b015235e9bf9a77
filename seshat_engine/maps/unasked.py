"""Doubts about a map's numbers that no question raises, because its profile did not measure them."""

from collections.abc import Iterator

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.questions import amounts, calendar
from seshat_engine.maps.star.calendar_span import calendar_days
from seshat_engine.profile import vocabulary
from seshat_engine.profile.far_dates import MOST_YEARS
from seshat_engine.profile.model import Profile
from seshat_engine.profile.names import ColumnName


def unasked_doubts(profile: Profile, source_map: SourceMap, outcome: Outcome | None) -> Iterator[str]:
    if profile.repeated_amounts is None:
        for amount, order in _amounts_that_an_order_determines(profile).items():
            if amounts.measures_reading(source_map, amount, [order]):
                yield f"{amount} is summed, but repeats on the rows of each {order}. Profile again for both totals."
    days = (calendar_days(source_map, outcome) if outcome else None) or 0
    if days > (MOST_YEARS + 1) * 366 and not any(calendar.questions(profile, source_map, ())):
        yield f"The calendar has {days:,} days. Look for dates that stand for “unknown” or “no end”."


def _amounts_that_an_order_determines(profile: Profile) -> dict[str, str]:
    return {
        link.dependent: link.determinant
        for link in profile.dependencies
        if link.notable
        and profile.by_name[link.dependent].role in ("money", "quantity")
        and profile.by_name[link.determinant].role == "identifier"
        and ColumnName(link.determinant).says(vocabulary.DOCUMENT)
    }
