"""Finds headers that are really values, such as months or sizes, and the totals that stand beside them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from seshat_engine.maps.document import Unpivot
from seshat_engine.maps.profile_facts import blank_rows
from seshat_engine.maps.types import parse_type
from seshat_engine.months import is_month
from seshat_engine.plurals import counted, join_names
from seshat_engine.profile.model import ColumnProfile, Profile

_FEWEST_OFFERED, _FEWEST_RECOMMENDED = 2, 3
_YEAR, _MONTH = r"(?:19|20)\d\d", r"(?:0?[1-9]|1[0-2])"
_NAMED = "\0"  # stands for a month's name
_GAP = r"(?:[\s_.,/'’-]|de\b)*"
# What such a header says, and how it is written. The first that is found decides.
_KINDS = {
    "Date": rf"{_YEAR}[-/.]\d\d?[-/.]\d\d?(?:[t ]00:00(?::00)?)?|\d\d?[-/.]\d\d?[-/.](?:{_YEAR}|\d\d)"
    rf"|\d\d?{_GAP}{_NAMED}{_GAP}(?:{_YEAR}|\d\d)|{_NAMED}{_GAP}\d\d?[\s,]+{_YEAR}|{_YEAR}[01]\d[0-3]\d",
    "Month": rf"(?:\d+{_GAP})?{_NAMED}[.]?(?:{_GAP}\d+)?|{_YEAR}[-/._m]{_MONTH}|{_MONTH}[-/.]{_YEAR}"
    rf"|{_YEAR}(?:0[1-9]|1[0-2])|(?:{_YEAR}[年년]\s?)?{_MONTH}[月월]",
    "Quarter": rf"(?:(?:fy)?\d+{_GAP})?q[1-4](?:{_GAP}(?:fy)?\d\d+)?",
    "Week": rf"(?:{_YEAR}{_GAP})?(?:week|wk|kw|w){_GAP}[0-5]?\d(?:{_GAP}{_YEAR})?",
    "Year": rf"(?:fy{_GAP})?{_YEAR}(?:[-/](?:{_YEAR}|\d\d))?|fy{_GAP}\d\d",
    "Size": r"^(?:size[\s_]*)?(?:x{0,4}[sl]|m|[2-6]x[sl]|\d{1,3}(?:[.,]5)?)$",
}
_PATTERNS = {kind: re.compile(rf"(?<![^\W_])(?:{one})(?![^\W_])", re.IGNORECASE) for kind, one in _KINDS.items()}
_NUMBERING = "Number"
_LONGEST_HEADER = 80


class Series(NamedTuple):
    kind: str  # Month, Size and so on
    label: str  # the words that its headers share, such as Sales in `Sales Jan`


@dataclass(frozen=True)
class UnpivotOffer:
    unpivot: Unpivot
    fact: str
    caution: str = ""  # why it is offered, but not recommended


def series_of(header: str) -> Series | None:
    if len(header) > _LONGEST_HEADER:
        return None
    text = re.sub(r"[^\W\d_]+", lambda word: _NAMED if is_month(word[0]) else word[0], header.strip())
    for kind, pattern in _PATTERNS.items():
        if found := pattern.search(text):
            rest = " ".join(re.findall(r"[^\s_()\[\]:/.,-]+", f"{text[: found.start()]} {text[found.end() :]}"))
            return None if _NAMED in rest else Series(kind, rest)
    return None


def is_alike(header: str, unpivot: Unpivot) -> bool:
    """Whether the header continues the series of the unpivoted ones."""
    series = series_of(header)
    return series is not None and series in map(series_of, unpivot.columns)


def offer(landed: Profile) -> UnpivotOffer | None:
    """The longest series of headers. A map has one unpivot, so there is no offer if a second series holds more data."""
    found: defaultdict[Series, list[str]] = defaultdict(list)
    for name in landed.by_name:
        if series := series_of(name):
            found[series].append(name)
    ranked = sorted((one for one in found.items() if len(one[1]) >= _FEWEST_OFFERED), key=lambda one: -len(one[1]))
    if not ranked:
        return None
    series, names = ranked[0]
    if _is_numbering(names, landed.by_name):
        series = series._replace(kind=_NUMBERING)
    totals = totals_beside(landed, names)
    if any(other[0] not in totals for _, other in ranked[1:]):
        return None
    columns = [landed.by_name[name] for name in names]
    is_whole = all(
        column.proposed_type.endswith(("int", "integer")) for column in columns if _has_values(landed, column)
    )
    name_to = _free_name(series.kind, landed.by_name)
    value_to = _free_name(series.label or ("Quantity" if is_whole else "Amount"), {*landed.by_name, name_to})
    fact = f"{len(names):,} headers are {series.kind.lower()}s: {join_names(names, limit=4)}."
    if landed.is_measured:
        blanks = sum(map(blank_rows, columns))
        fact += f" They hold {counted(len(names) * (landed.row_count or 0) - blanks, 'value')}"
        fact += f" and {counted(blanks, 'blank cell')}."
    unpivot = Unpivot(columns=names, name_to=name_to, value_to=value_to)
    return UnpivotOffer(unpivot, fact, _caution(landed, series, columns))


def recommended(landed: Profile) -> Unpivot | None:
    found = offer(landed)
    return found.unpivot if found and not found.caution else None


def cautions(landed: Profile, unpivot: Unpivot, masked: Collection[str], settled: Collection[str] = ()) -> list[str]:
    """What would be counted twice, or hidden. Nothing is said of the `settled` columns beside it."""
    listed = unpivot.columns

    def beside(names: list[str]) -> str:
        return join_names(name for name in names if name not in settled)

    findings = {
        "{} adds up these columns. It would be repeated on each new row, so it is best dropped.": (
            beside(totals_beside(landed, listed))
        ),
        "{} is repeated on each new row, so its sum would be too large.": beside(amounts_beside(landed, listed)),
        "The cells are masked, since {} may identify people.": join_names(name for name in listed if name in masked),
    }
    return [*doubled_totals(landed, unpivot), *(one.format(names) for one, names in findings.items() if names)]


def totals_beside(landed: Profile, listed: Collection[str]) -> list[str]:
    """The other columns that add up to what the listed ones do, alone (a total) or as a series (its quarters)."""
    whole = _sum(landed, listed)
    if not whole or len(listed) < _FEWEST_OFFERED:
        return []
    skipped = set(listed)
    others = [name for name in landed.by_name if name not in skipped]
    totals = [name for name in others if landed.by_name[name].sum == whole]
    parts: defaultdict[Series | None, list[str]] = defaultdict(list)
    for name in others:
        if name not in totals:
            parts[series_of(name)].append(name)
    return totals + [name for kind, names in parts.items() if kind and _sum(landed, names) == whole for name in names]


def doubled_totals(landed: Profile, unpivot: Unpivot) -> list[str]:
    """A warning for each listed column that adds up to what the others do, and that is not headed like them."""
    present = [name for name in unpivot.columns if name in landed.by_name]
    whole = _sum(landed, present)
    halves = [name for name in present if whole and len(present) > 2 and landed.by_name[name].sum == whole / 2]
    kinds = [series_of(name) for name in present] if halves else []
    return [
        f"{name} adds up the other unpivoted columns, so every amount would count twice. Take it out of the unpivot."
        for name in halves
        if not any(kinds) or kinds.count(series_of(name)) == 1
    ]


def amounts_beside(landed: Profile, listed: Collection[str]) -> list[str]:
    """The other columns that people add up, less the totals. Each would be repeated on the rows that are made."""
    skipped = {*listed, *totals_beside(landed, listed)}
    return [one.name for one in landed.columns if one.role in ("money", "quantity") and one.name not in skipped]


def _caution(landed: Profile, series: Series, columns: list[ColumnProfile]) -> str:
    names = [column.name for column in columns]
    if not landed.row_count:
        return "No row has been measured."
    if personal := [name for name in names if name in landed.sensitive_columns]:
        return f"{join_names(personal)} may identify people."
    filled = [column for column in columns if _has_values(landed, column)]
    if not filled or not all(column.readable for column in columns):
        return "They hold nothing, or the connection may not read them all."
    if texts := [column.name for column in filled if not _is_number(column)]:
        return f"Not every value of {join_names(texts)} is a number."
    if len(names) < _FEWEST_RECOMMENDED:
        return "Two columns may be a comparison, and not a series."
    if series.kind == _NUMBERING:
        return "They may only number different things, such as the questions of a survey."
    if amounts := amounts_beside(landed, names):
        return f"{join_names(amounts)} would be repeated on each of the new rows."
    if series.label:
        return f"Each header also says {series.label}, so it would not be read as a {series.kind.lower()}."
    return ""


def _is_numbering(names: list[str], headers: Collection[str]) -> bool:
    """1, 2 and 3 are no sizes, and Q1 is no quarter beside Q5."""
    folded = {name.strip().casefold() for name in names}
    return "1" in folded or ("q1" in folded and any(name.strip().casefold() == "q5" for name in headers))


def _has_values(landed: Profile, column: ColumnProfile) -> bool:
    """Whether it holds more than blanks and placeholders, as a month that is still to come does not."""
    return blank_rows(column) + sum(column.placeholders.values()) < (landed.row_count or 0)


def _is_number(column: ColumnProfile) -> bool:
    kinds = [column.proposed_type, *(reading.proposed_type for reading in column.readings)]
    # A column of just 0 and 1 is taken for yes and no.
    return column.true_values == ["1"] or any((kind := parse_type(one)) and kind.is_number for one in kinds)


def _sum(landed: Profile, names: Iterable[str]) -> Decimal:
    return sum((landed.by_name[name].sum or Decimal(0) for name in set(names) & landed.by_name.keys()), Decimal(0))


def _free_name(wanted: str, taken: Collection[str]) -> str:
    folded = {name.casefold() for name in taken}
    candidates = (wanted, *(f"{wanted} {number}" for number in range(2, len(folded) + 3)))
    return next(name for name in candidates if name.casefold() not in folded)
