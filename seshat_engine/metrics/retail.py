"""The usual retail metrics, each offered only where the map has what it needs."""

from dataclasses import dataclass

from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.definitions import RETURNS, SALES, MeasureTerm, MetricFormula
from seshat_engine.metrics.fields import Fields
from seshat_engine.profile import vocabulary as words
from seshat_engine.profile.model import Profile
from seshat_engine.profile.names import ColumnName

_AFTER_DISCOUNT = frozenset({"net", "netto", "total", "revenue", "sales"})
_BEFORE_DISCOUNT = frozenset({"gross", "brutto"})


@dataclass(frozen=True)
class Offer:
    name: str
    description: str
    formula: MetricFormula
    synonyms: tuple[str, ...] = ()


def offers(source_map: SourceMap, fields: Fields, profile: Profile) -> list[Offer]:
    has_returns = fields.has_returns
    sold = [SALES] if has_returns else []
    amounts, order = _amounts(source_map, fields, profile), _order(source_map, fields)
    amount = max(amounts, key=_is_after_discount, default=None)
    gross_amount = next((name for name in amounts if ColumnName(name).says(_BEFORE_DISCOUNT)), amount)
    gross = MeasureTerm(aggregation="sum", column=gross_amount, where=sold)
    orders = MeasureTerm(aggregation="count_distinct", column=order, where=sold)
    found = []

    def offer(name: str, about: str, top: MeasureTerm, bottom: MeasureTerm | None = None, *synonyms: str) -> None:
        formula = MetricFormula(top=top, bottom=bottom, time_column=fields.fact_date, is_percent=name.endswith("rate"))
        found.append(Offer(name, about, formula, synonyms))

    if amount:
        about = "Sales before returns." if has_returns else "All sales, since the map marks no row as a return."
        offer("Gross sales", about, gross)
    if amount and gross_amount and has_returns:
        if _returns_are_negative(amount, fields, profile):  # otherwise no single sum takes returns off
            apart = f" It adds up {amount}, where gross sales add up {gross_amount}." if amount != gross_amount else ""
            offer("Net sales", f"Sales less returns.{apart}", MeasureTerm(aggregation="sum", column=amount))
        is_negative = _returns_are_negative(gross_amount, fields, profile)
        returned = MeasureTerm(aggregation="sum", column=gross_amount, where=[RETURNS], flip_sign=is_negative)
        offer("Return rate", "The value returned, as a share of gross sales.", returned, gross)
    if order:
        offer("Orders", "Orders with at least one line sold.", orders, None, "Transactions")
    if amount and order:
        offer("Average order value", "Gross sales for each order.", gross, orders, "AOV", "Basket value")
    return found


def _amounts(source_map: SourceMap, fields: Fields, profile: Profile) -> list[str]:
    fact = source_map.gold_star.fact
    money = [name for name in (fact.additive_money_measures if fact else []) if name in fields.by_name]
    money = [name for name in money if not fields[name].repeats(profile.repeated_amounts or ())]
    return [name for name in money if not ColumnName(name).says(words.SIDE_AMOUNT, words.PRICE)]


def _is_after_discount(name: str) -> bool:
    return ColumnName(name).says(_AFTER_DISCOUNT) and not ColumnName(name).says(_BEFORE_DISCOUNT)


def _order(source_map: SourceMap, fields: Fields) -> str | None:
    placed = [*source_map.meta.primary_key, *source_map.gold_star.degenerate_dimensions]
    names = [ColumnName(name) for name in placed if name in fields.breakdowns]
    is_id = (one for one in names if one.says(words.CODE) or one.is_only(words.DOCUMENT))
    return next((one.text for one in is_id if one.says(words.DOCUMENT) and not one.says(words.LINE)), None)


def _returns_are_negative(amount: str, fields: Fields, profile: Profile) -> bool:
    """Whether the amount, or an operand of its formula, is ever below zero in the source."""
    return any(profile.by_name[name].negative_rows for name in fields[amount].sources if name in profile.by_name)
