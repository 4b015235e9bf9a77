"""Guesses date and time formats from examples. `dates` proves them on all values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from seshat_engine import months
from seshat_engine.profile.parsed import NEARLY_ALL
from seshat_engine.values import TemporalType, date_formats, date_pattern

Examples = Mapping[str, int]  # a value of each shape, and the rows that have the shape

_TIME = re.compile(
    r"(?P<date>.*?)(?P<gap>^|T|,? +)[0-9]{1,2}(?P<mark>[:.])[0-9]{2}"
    r"(?P<seconds>(?P=mark)[0-9]{2}((?P<point>[.,:])(?P<fraction>[0-9]{1,9}))?)?"
    r"((?P<half>[ \u00a0\u202f]?)[AaPp][Mm])?"
    r"((?P<offset> ?| UTC| GMT)[+-][0-9]{2}(:?[0-9]{2})?|(?P<zone>Z| [A-Z]{3,4})|(?P<place> [A-Za-z]+/\S+))?"
    r"(?P<year> [0-9]{4})?"  # Mon Mar 4 10:05:09 2024
)
_PART = f"([0-9]{{1,4}}(?![0-9])|{months.LETTER}{{3,10}}(?!{months.LETTER}))"
_GAP = "( de |[-/. ,年月]*)"
_DATE = re.compile(rf"(?:((?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*)(,? ))?{_PART}{_GAP}{_PART}{_GAP}{_PART}([.日]?)")
_MONTH = re.compile(rf"{_PART}( de |[-/. ,'年M]*){_PART}(月?)")
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.]+(?P<zone>Z|[+-][0-9:]+)?)?|(?P<time>[0-9]{1,2}:[0-9:.]+)")
_PADDING = re.compile("(?<=[-/. ]) (?=[0-9](?![0-9]))")
_UTC = ("Z", " UTC", " GMT")


class DateGuess(NamedTuple):
    kind: TemporalType
    date_format: str | None
    time_zone: str | None = None


class _Halves(NamedTuple):
    """A format, as what reads the date and what follows that."""

    kind: TemporalType
    date: str
    time: str = ""


def single_formats(examples: Examples, *, is_named_date: bool) -> list[DateGuess]:
    """Formats that may fit nearly all rows. ISO 8601 comes last: it also takes a mix that no one format does."""
    found = dict.fromkeys(one for example in list(examples)[:6] for one in _halves(example, is_named_date))
    guesses = _likely(
        (
            DateGuess(kind, date + time, "UTC" if time.endswith(_UTC) and "%Z" not in time else None)
            for kind, date, time in found
        ),
        examples,
    )
    iso = {match: rows for example, rows in examples.items() if (match := _ISO.fullmatch(example))}
    if iso and sum(iso.values()) >= NEARLY_ALL * sum(examples.values()) and (len(iso) > 1 or not guesses):
        first = next(iter(iso))
        guesses.append(DateGuess("time" if first["time"] else "timestamptz" if first["zone"] else "timestamp", None))
    return guesses


def wider_formats(examples: Examples) -> list[DateGuess]:
    """Formats for dates that are all written alike, but for their padding or for what follows them."""
    texts = dict.fromkeys(text for example in examples for text in (_PADDING.sub("", example), example))
    by_date: dict[str, dict[str, TemporalType]] = defaultdict(dict)
    for kind, date, time in dict.fromkeys(one for text in texts for one in _halves(text, False, is_wide=True)):
        by_date[date][_padded(date + time, examples)] = kind
    return _likely(filter(None, (_joined(formats, examples) for formats in by_date.values())), examples)


def month_formats(examples: Examples, *, is_named_date: bool) -> list[DateGuess]:
    """Formats for months with no day."""
    found = dict.fromkeys(one for example in list(examples)[:6] for one in _month_formats(example, is_named_date))
    return _likely((DateGuess("date", one) for one in found), examples)


def _likely(guesses: Iterable[DateGuess], examples: Examples) -> list[DateGuess]:
    enough = NEARLY_ALL * sum(examples.values())
    return [one for one in guesses if _rows_fitting(one.date_format or "", examples) >= enough]


def _rows_fitting(date_format: str, examples: Examples) -> int:
    pattern = re.compile(date_pattern(date_format))
    return sum(rows for example, rows in examples.items() if pattern.fullmatch(example))


def _padded(date_format: str, examples: Examples) -> str:
    """Lets a space pad the parts that some example pads."""
    padded = re.sub("%([dmHI])", r"%_\1", date_format)
    rows = _rows_fitting(padded, examples)
    for letter in "dmHI":
        if _rows_fitting(plainer := padded.replace(f"%_{letter}", f"%{letter}"), examples) == rows:
            padded = plainer
    return padded


def _joined(formats: Mapping[str, TemporalType], examples: Examples) -> DateGuess | None:
    """The few formats that together fit the most rows. A value with no zone never joins those that have one."""
    chosen: list[str] = []
    left = dict(examples)
    while formats and len(chosen) < date_formats.MOST_ALTERNATIVES:
        best = max(formats, key=lambda one: _rows_fitting(one, left))
        if not _rows_fitting(best, left):
            break
        chosen.append(best)
        left = {example: rows for example, rows in left.items() if not re.fullmatch(date_pattern(best), example)}
        formats = {
            one: kind for one, kind in formats.items() if date_formats.has_zone(one) == date_formats.has_zone(best)
        }
    if not chosen:
        return None
    kind = next((formats[one] for one in chosen if formats[one] != "date"), formats[chosen[0]])
    return DateGuess(kind, date_formats.OR.join(chosen))


def _halves(example: str, is_named_date: bool, *, is_wide: bool = False) -> Iterator[_Halves]:
    if len(example) > 70:
        return
    clock = _TIME.fullmatch(example)
    if not clock or (clock["mark"] == "." and not clock["date"]):  # alone, 10.30 is a number
        yield from (_Halves("date", date) for date in _date_formats(example, is_named_date))
        return
    time, zone = _time_format(clock, is_wide), _zone_format(clock, is_wide)
    if not clock["date"]:
        yield _Halves("time", "", time)
    year = " %Y" if clock["year"] else ""
    for date in _date_formats(clock["date"] + (clock["year"] or ""), True):
        if date.endswith(year):
            yield _Halves(
                "timestamptz" if zone else "timestamp", date.removesuffix(year), clock["gap"] + time + zone + year
            )


def _time_format(clock: re.Match[str], is_wide: bool) -> str:
    time = clock["mark"].join(["%H" if clock["half"] is None else "%I", "%M", "%S"][: 3 if clock["seconds"] else 2])
    if fraction := clock["fraction"]:
        beyond = fraction[6:]  # SQL Server pads to 7 digits
        time += clock["point"] + ("%N" if beyond.strip("0") or (beyond and is_wide) else f"%f{beyond}")
    return time if clock["half"] is None else f"{time}{clock['half']}%p"


def _zone_format(clock: re.Match[str], is_wide: bool) -> str:
    if clock["offset"] is not None:
        return f"{clock['offset']}%z"
    if zone := clock["zone"]:
        return zone if zone in _UTC and not is_wide else " %Z" if zone.startswith(" ") else "%Z"
    return " %Q" if clock["place"] else ""


def _month_formats(example: str, is_named_date: bool) -> Iterator[str]:
    if not (found := _MONTH.fullmatch(example)):
        return
    first, gap, second, end = found.groups()
    if first.isdigit() and second.isdigit() and (gap in (",", " ") or (gap == "." and not is_named_date)):
        return  # 3.2024 is a number
    if re.fullmatch("(19|20)[0-9]{2}", first):
        yield from (f"%Y{gap}{month}{end}" for month in _directives("m", second))
    elif re.fullmatch("(19|20)[0-9]{2}" if first.isdigit() else "(19|20)?[0-9]{2}", second):
        yield from map("".join, product(_directives("m", first), _gaps(first, gap), _directives("y", second), [end]))


def _date_formats(example: str, is_named_date: bool) -> Iterator[str]:
    if is_named_date and re.fullmatch("[0-9]{8}", example):
        yield from ["%Y%m%d"] if example.startswith(("19", "20")) else ["%d%m%Y", "%m%d%Y"]
    if not (found := _DATE.fullmatch(example)):
        return
    weekday, comma, first, gap, second, next_gap, third, end = found.groups()
    if gap != next_gap and (first + second + third).isdigit() and not end:
        return
    start = f"{'%a' if len(weekday) == 3 else '%A'}{comma}" if weekday else ""
    for order in ("ymd", "dmy", "mdy"):
        one, two, three = map(_directives, order, (first, second, third))
        for pieces in product(one, _gaps(first, gap), two, _gaps(second, next_gap), three):
            yield start + "".join(pieces) + end


def _gaps(part: str, gap: str) -> list[str]:
    """A point after a month may belong to its name: `janv.` has one and `mars` does not."""
    return [gap, gap[1:]] if part.isalpha() and gap.startswith(".") else [gap]


def _directives(field: str, part: str) -> list[str]:
    if not part.isdigit():
        likeliest_first = ["%b", "%B"] if len(part) == 3 else ["%B", "%b"]
        return likeliest_first if field == "m" and months.is_month(part) else []
    if field == "y":
        return {4: ["%Y"], 2: ["%y"]}.get(len(part), [])
    return [f"%{field}"] if len(part) <= 2 else []
