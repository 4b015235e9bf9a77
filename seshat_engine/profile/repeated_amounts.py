"""Amounts that belong to an order and are written again on each of its lines, so that their sum is too large.

"Order" stands for any coarser entity, such as an invoice or a receipt. A sample finds the amounts, and all rows give
the counts and totals.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from seshat_engine.profile import vocabulary
from seshat_engine.profile.agreement import EntityKey, PairSampler, as_numbers
from seshat_engine.profile.coded import BLANK, Ints
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.freshness import business_date_rank
from seshat_engine.profile.keys import combine_codes
from seshat_engine.profile.model import Identity, RepeatedAmount
from seshat_engine.profile.numbers import sum_of_rows

_MOST_AMOUNTS, _MOST_IDS, _MOST_NUMBERED, _MOST_SCOPES = 60, 12, 3, 5
# How many pairs of rows must be expected to differ by chance. Fewer will do for money in what is named an order.
_EVIDENCE, _EVIDENCE_IF_NAMED = 6, 2
# A buyer may take a dozen of everything, and each line still counts.
_LINE_QUANTITY = vocabulary.QUANTITY - {"items", "count", "cnt", "weight", "volume"}


def find_repeated_amounts(columns: Sequence[MeasuredColumn], identities: Sequence[Identity]) -> list[RepeatedAmount]:
    """`columns` leaves out row counters and the loader's columns, which make copies of a row look like lines."""
    amounts = sorted(filter(_is_amount, columns), key=lambda column: not column.is_measure)[:_MOST_AMOUNTS]
    search = _EntitySearch(columns, identities)
    found = {amount: search.entity_of(amount) for amount in amounts}
    return [_measure(amount, key) for amount in columns if (key := found.get(amount))]


def one_row_each(entities: Ints, values: Ints) -> Ints:
    """The position of one row for each entity: the first that has its commonest value."""
    _, first, rows = np.unique(combine_codes([entities, values]), return_index=True, return_counts=True)
    first = first[np.lexsort((first, -rows))]
    chosen: Ints = first[np.unique(entities[first], return_index=True)[1]]
    return chosen


class _EntitySearch:
    def __init__(self, columns: Sequence[MeasuredColumn], identities: Sequence[Identity]) -> None:
        self._agreement = PairSampler(columns).agreement
        dates = (one for one in columns if one.role == "date" and not one.heading.says(vocabulary.BIRTH))
        self._date = min(dates, key=business_date_rank, default=None)
        self._ids = sorted(filter(_can_identify, columns), key=lambda one: (not one.is_order, -one.coded.real_count))
        self._goods = [one for one in self._ids if one.heading.says(vocabulary.GOODS)]
        by_name = {column.name: column for column in columns}
        products = (one.columns for one in identities if one.kind == "product" and by_name.keys() >= set(one.columns))
        self._products = [[by_name[name] for name in names] for names in products]
        self._keys = list({frozenset(key): key for key in reversed(list(self._candidates()))}.values())

    def entity_of(self, amount: MeasuredColumn) -> EntityKey | None:
        found = {key: self._agreement(amount, key) for key in self._keys if self._repeats(amount, key)}
        if not found:
            return None

        def rank(key: EntityKey) -> tuple[float, ...]:
            # What a customer has is the same throughout each of their orders too, so the coarsest entity wins.
            is_likeliest = key[0].is_order and not amount.heading.says(vocabulary.LEVEL)
            return not is_likeliest, len(key), found[key].dirt, key[0].coded.real_count, key[0].key_cost

        best = min(found, key=rank)
        # Two stores may now and then use one receipt number. That looks like dirt, until the store is added.
        cleaner = (
            key
            for key, one in found.items()
            if set(key) > set(best) and 2 * one.pairs > found[best].pairs and 2 * one.dirt < found[best].dirt
        )
        return min(cleaner, key=lambda key: (found[key].dirt, len(key)), default=best)

    def _candidates(self) -> Iterator[EntityKey]:
        """Each id alone. Then with a store, a till or a day, within which receipts may be numbered."""
        yield from ((column,) for column in self._ids[:_MOST_IDS])
        others = [column for column in self._ids if column not in self._goods]
        scopes = sorted(others, key=lambda one: (not one.heading.says(vocabulary.PREMISES), one.coded.real_count))
        scopes = [*scopes[:_MOST_SCOPES], *([self._date] if self._date else [])]
        numbered = [one for one in others if one.role != "label" or one.heading.says(vocabulary.PARTY)]
        for column in numbered[:_MOST_NUMBERED]:
            coarser = [one for one in scopes if one is not column and _can_scope(one, column)]
            yield from ((column, *more) for size in (1, 2) for more in combinations(coarser, size))

    def _repeats(self, amount: MeasuredColumn, key: EntityKey) -> bool:
        if amount in key or not self._is_constant(amount, key):
            return False
        if amount.heading.says(vocabulary.LEVEL):
            return True
        fewer = (some for size in range(1, len(key)) for some in combinations(key, size))
        is_owned = all(self._belongs_to(amount, one) for one in (key, *fewer) if self._is_constant(amount, one))
        return is_owned and not self._is_price(amount, key)

    def _is_constant(self, amount: MeasuredColumn, key: EntityKey) -> bool:
        found, is_named = self._agreement(amount, key), amount.role == "money" and key[0].is_order
        return found.holds and found.by_chance >= (_EVIDENCE_IF_NAMED if is_named else _EVIDENCE)

    def _belongs_to(self, amount: MeasuredColumn, key: EntityKey) -> bool:
        """An order happens once. A product or a customer comes back on other days, and may be charged each time."""
        first = key[0]
        if first in self._goods:
            return False
        if first.is_order or amount.heading.subject & first.heading.subject:
            return True
        if self._date and (same_day := self._agreement(self._date, key)).by_chance:
            return same_day.holds
        return first.role != "label" and not first.heading.says(vocabulary.PARTY) and _rows_lie_together(key)

    def _is_price(self, amount: MeasuredColumn, key: EntityKey) -> bool:
        """Whether it follows the product, or is a factor of an amount that differs from line to line."""
        results = [result for *factors, result in self._products if amount in factors]
        follows_goods = any(self._is_constant(amount, (goods,)) for goods in self._goods)
        is_one_product = any(self._agreement(finest, key).holds for finest in self._goods[:1])
        return follows_goods or is_one_product or not all(self._agreement(result, key).holds for result in results)


def _is_amount(column: MeasuredColumn) -> bool:
    """A name in an unknown language says nothing, so any number counts unless it is known for a rate or a period."""
    is_number = column.parsed.is_number if column.parsed else column.profile.ambiguous
    if column.role == "rate":
        return is_number and column.heading.says(vocabulary.PRICE)  # such as an order's `total_price`
    if column.heading.is_only(_LINE_QUANTITY):
        return False
    is_unknown = column.role == "other" and not column.heading.says(vocabulary.CALENDAR)
    return is_number and (column.is_measure or is_unknown)


def _can_identify(column: MeasuredColumn) -> bool:
    is_whole = column.role == "other" and (column.parsed is None or column.parsed.step == 1)
    is_part = column.heading.is_line_number or column.heading.says(vocabulary.POSTAL, vocabulary.CALENDAR)
    repeats = 1 < column.coded.real_count < column.coded.real_rows
    return (column.role in ("identifier", "label") or is_whole) and repeats and not is_part


def _can_scope(scope: MeasuredColumn, numbered: MeasuredColumn) -> bool:
    is_known = scope.role == "date" or scope.heading.says(vocabulary.PREMISES)
    return is_known or scope.coded.real_count < numbered.coded.real_count


def _rows_lie_together(key: EntityKey) -> bool:
    entities = combine_codes([part.coded.codes for part in key])
    repeats = len(entities) - len(np.unique(entities))
    return bool(np.count_nonzero(np.diff(entities) == 0) >= 0.9 * repeats)


def _measure(amount: MeasuredColumn, key: EntityKey) -> RepeatedAmount:
    codes, numbers = amount.coded.codes, as_numbers(amount)
    has_amount = ~np.isnan(numbers)[codes]
    has_entity = np.logical_and.reduce([part.coded.real_codes() != BLANK for part in key])
    rows = np.flatnonzero(has_amount & has_entity)
    entities = combine_codes([part.coded.codes[rows] for part in key])
    once = rows[one_row_each(entities, np.unique(numbers, return_inverse=True)[1][codes[rows]])]
    reading = amount.parsed.reading if amount.parsed else None
    counted = np.append(once, np.flatnonzero(has_amount & ~has_entity))
    is_priced = amount.parsed is not None and amount.parsed.step in (0.1, 0.01)
    return RepeatedAmount(
        column=amount.name,
        per=[part.name for part in sorted(key, key=lambda part: part.position)],
        entities=len(once),
        rows=len(rows),
        notable=amount.is_measure or is_priced or amount.heading.is_only(vocabulary.SHIPPING),
        sum=reading.sum if reading else None,
        sum_once=sum_of_rows(amount.coded, reading, counted) if reading else None,
    )
