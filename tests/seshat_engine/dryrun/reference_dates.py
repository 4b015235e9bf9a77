"""The `date_format` of docs/map-format.md in plain Python, for the formats that `strategies` uses."""

import re
from datetime import UTC, datetime, timedelta, timezone
from fractions import Fraction
from zoneinfo import ZoneInfo, available_timezones

HOURS = {"UTC": 0, "Z": 0, "PST": -8, "PDT": -7, "CEST": 2, "NST": -3.5}
HOURS_IN = {"Asia/Kolkata": {"IST": 5.5}, "America/Chicago": {"CST": -6}}
PLACES = {name for name in available_timezones() if "/" in name}


def in_zone(local, zone):
    return max(local.replace(tzinfo=ZoneInfo(zone), fold=fold).astimezone(UTC) for fold in (0, 1))


def formatted(text, column):
    kind, zone = column["silver_type"], column.get("time_zone")
    for date_format in column["date_format"].split(" or "):
        try:
            found = _read(text, date_format, zone)
        except (ValueError, OverflowError, KeyError):
            continue
        if kind == "timestamptz":
            return found if found.tzinfo else in_zone(found, zone)
        return found.date() if kind == "date" else found.replace(tzinfo=None)
    return None


def _read(text, date_format, zone):
    if date_format == "excel_serial":
        number = _number(r"[0-9]{1,7}(\.[0-9]+)?|([0-9]{4,7}|0),[0-9]+", text)
        elapsed = timedelta(milliseconds=_rounded(number * 86_400_000))
        if elapsed.days in (0, 60):
            raise ValueError("no such day")
        return datetime.fromisoformat("1899-12-31" if elapsed.days < 60 else "1899-12-30") + elapsed
    if unit := {"epoch_seconds": 1_000_000, "epoch_milliseconds": 1000}.get(date_format):
        number = _number(r"-?[0-9]{1,15}(\.[0-9]+)?", text)
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=_rounded(number * unit))
    if date_format.endswith((" %Z", " %Q")):
        text, _, name = text.rpartition(" ")
        local = _read(text, date_format[:-3], zone)
        if date_format.endswith("Q") and name in PLACES:
            return in_zone(local, name)
        hours = (HOURS | HOURS_IN.get(zone, {}) if date_format.endswith("Z") else {})[name]
        return local.replace(tzinfo=timezone(timedelta(hours=hours)))
    return _by_strptime(text, date_format)


def _by_strptime(text, date_format):
    if "%_" in date_format:
        text, date_format = re.sub("(?<=[ /]) (?=[0-9])", "", text), date_format.replace("%_", "%")
    if "%N" in date_format:
        text, date_format = re.sub(r"(\.[0-9]{6})[0-9]{1,3}$", r"\1", text), date_format.replace("%N", "%f")
    if window := re.search("%([0-9]{4})y$", date_format):
        year = next(
            (year for year in range(int(window[1]), int(window[1]) + 100) if f"-{year % 100:02}" == text[-3:]), ""
        )
        text, date_format = f"{text[:-2]}{year}", date_format.replace(window[0], "%Y")
    if not text.isascii() or text.count(" ") != date_format.count(" "):  # strptime is more lenient
        raise ValueError("not this format")
    return datetime.strptime(text, date_format)  # noqa: DTZ007


def _number(pattern, text):
    if not re.fullmatch(pattern, text):
        raise ValueError("no number")
    return Fraction(text.replace(",", "."))


def _rounded(number):
    return int(abs(number) + Fraction(1, 2)) * (-1 if number < 0 else 1)
