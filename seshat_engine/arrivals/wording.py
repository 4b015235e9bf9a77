"""Phrases that several findings share."""

from decimal import Decimal

from seshat_engine.arrivals.mapped import as_date, first_day_of
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.plan import SilverColumn


def name_of(column: SilverColumn) -> str:
    return quoted(column.name if column.is_derived else column.source)


def percent(part: float, whole: float) -> str:
    share = 100 * part / whole if whole else 0
    return "under 0.1%" if 0 < share < 0.1 else f"{share:.1f}".removesuffix(".0") + "%"


def amount(total: Decimal) -> str:
    """As exact as it is, less the zeros after two decimal places."""
    whole, point, decimals = f"{total:,f}".partition(".")
    return whole + point + decimals[:2] + decimals[2:].rstrip("0")


def month_name(month: int) -> str:
    first = as_date(first_day_of(month))
    return f"{first:%b} {first.year}"


def day_range(first: int, last: int) -> str:
    return f"on {as_date(first)}" if first == last else f"from {as_date(first)} to {as_date(last)}"


def dated(first: int, last: int) -> str:
    return f"dated {as_date(first)}" if first == last else f"dated {as_date(first)} to {as_date(last)}"
