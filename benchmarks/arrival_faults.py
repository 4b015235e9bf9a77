"""The faults that `benchmarks.arrivals` plants in a month's rows. One that a file has no column for is left out."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

from seshat_engine.maps.document import Column, SourceMap

Row = tuple[str | None, ...]


@dataclass(frozen=True)
class FedFile:
    names: list[str]
    source_map: SourceMap
    masked: frozenset[str]
    days: Mapping[Row, int]  # of the month

    def places(self, is_wanted: Callable[[Column], bool]) -> list[int]:
        kept = (one for one in self.source_map.kept if one.source_name not in self.masked)
        return [self.names.index(one.source_name) for one in kept if is_wanted(one)]


@dataclass(frozen=True)
class PlantedFault:
    name: str
    rows: list[Row]
    kinds: tuple[str, ...]  # the findings that name it


def planted(sample: FedFile, rows: list[Row], previous: list[Row], following: list[Row]) -> Iterator[PlantedFault]:
    source_map, fact = sample.source_map, sample.source_map.gold_star.fact
    measures = [*fact.additive_money_measures, *fact.measures] if fact else []
    places = {one.rename_to: sample.names.index(one.source_name) for one in source_map.kept}
    amounts = [places[name] for name in dict.fromkeys(measures) if name in places]
    texts = sample.places(lambda one: one.silver_type == "text")
    labels = sorted(texts, key=lambda place: len({row[place] for row in rows + previous}))
    labels = [place for place in labels if len({row[place] for row in rows if _has_letters(row[place])}) > 1]
    for amount in amounts[:1]:
        yield PlantedFault("in cents", _changed(rows, amount, _times("100")), ("scale",))
        yield PlantedFault("a hundredth", _changed(rows, amount, _times("0.01")), ("scale",))
        yield PlantedFault("sign flipped", _changed(rows, amount, _times("-1")), ("sign",))
        yield PlantedFault("amount blank", _changed(rows, amount, lambda _: None), ("column_blank",))
        yield PlantedFault("amount zero", _changed(rows, amount, _times("0")), ("zeros",))
        yield PlantedFault(
            "one amount is text", _changed(rows[:1], amount, lambda _: "1x") + rows[1:], ("cast_failure",)
        )
        for other in amounts[1:2]:
            yield PlantedFault("two amounts swapped", _swapped(rows, amount, other), ("columns_swapped",))
    if len(labels) > 1:
        yield PlantedFault("two labels swapped", _swapped(rows, *labels[:2]), ("columns_swapped",))
        yield PlantedFault("label blank", _changed(rows, labels[0], lambda _: None), ("column_blank",))
        yield PlantedFault("label respelled", _changed(rows, labels[0], str.swapcase), ("respelled",))
    for column in (one for one in source_map.date_columns if isinstance(one, Column)):
        turned = _changed(rows, sample.names.index(column.source_name), _turned(column.date_format or "%Y-%m-%d"))
        early = [row for row, was in zip(turned, rows, strict=True) if sample.days.get(was, 31) <= 12]
        yield PlantedFault("day and month swapped", turned, ("day_month_swapped",))
        yield PlantedFault("the same, days 1 to 12", early, ("day_month_swapped",))
    yield PlantedFault("a quarter of the rows", rows[::4], ("few_rows",))
    yield PlantedFault("half of the rows", rows[::2], ("few_rows",))
    yield PlantedFault("ten days missing", [row for row in rows if not 10 < sample.days.get(row, 1) <= 20], ("gap",))
    yield PlantedFault("cut after ten days", [row for row in rows if sample.days.get(row, 1) <= 10], ("gap",))
    yield PlantedFault("a month skipped", following, ("gap", "stray_dates"))
    yield PlantedFault("no rows", [], ("no_rows", "few_rows"))
    yield PlantedFault("last month again", previous, ("repeated_rows",))
    yield PlantedFault("three old rows again", rows + previous[:3], ("repeated_rows",))
    yield PlantedFault("every row twice", rows + rows, ("key_broken", "many_rows"))


def _has_letters(text: str | None) -> bool:
    return any(map(str.isalpha, text or ""))


def _changed(rows: list[Row], place: int, change: Callable[[str], str | None]) -> list[Row]:
    return [(*row[:place], change(row[place] or ""), *row[place + 1 :]) for row in rows]


def _swapped(rows: list[Row], a: int, b: int) -> list[Row]:
    return [tuple(row[{a: b, b: a}.get(place, place)] for place in range(len(row))) for row in rows]


def _times(factor: str) -> Callable[[str], str]:
    """Keeps the decimal places, so that the cast does not give the fault away."""

    def times(text: str) -> str:
        is_number = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text)
        return f"{(Decimal(text) * Decimal(factor)).quantize(Decimal(text)):f}" if is_number else text

    return times


def _turned(date_format: str) -> Callable[[str], str]:
    turned = re.sub("%[dm]", lambda found: "%d" if found[0] == "%m" else "%m", date_format)

    def turn(text: str) -> str:
        try:
            return datetime.strptime(text, date_format).replace(tzinfo=UTC).strftime(turned)
        except ValueError:
            return text

    return turn
