"""The time zones that a value may name: by an abbreviation (`%Z`), or by a place (`%Q`)."""

import pytz  # type: ignore[import-untyped]

_ABBREVIATIONS = {
    "-10:00": "HST",
    "-09:00": "AKST",
    "-08:00": "PST AKDT",
    "-07:00": "MST PDT",
    "-06:00": "MDT",
    "-05:00": "EST CDT",
    "-04:00": "EDT",
    "-03:30": "NST",
    "-03:00": "ADT BRT",
    "-02:30": "NDT",
    "+00:00": "Z UTC GMT WET",
    "+01:00": "CET MEZ WEST WAT",
    "+02:00": "CEST MESZ EET SAST CAT",
    "+03:00": "EEST MSK TRT EAT",
    "+05:00": "PKT",
    "+07:00": "ICT WIB",
    "+08:00": "HKT SGT AWST",
    "+09:00": "JST KST",
    "+09:30": "ACST",
    "+10:00": "AEST",
    "+10:30": "ACDT",
    "+11:00": "AEDT",
    "+12:00": "NZST",
    "+13:00": "NZDT",
}
# Each of these is in wide use for several offsets. It is read only where the column's time zone says which.
AMBIGUOUS = {
    "AST": {"America/Halifax": "-04:00", "Asia/Riyadh": "+03:00"},
    "BST": {"Europe/London": "+01:00", "Asia/Dhaka": "+06:00"},
    "CST": {"America/Chicago": "-06:00", "Asia/Shanghai": "+08:00"},
    "IST": {"Asia/Kolkata": "+05:30", "Europe/Dublin": "+01:00", "Asia/Jerusalem": "+02:00"},
}
# Both engines raise an error for a zone that they do not know, so a value is held against this list first.
PLACES: list[str] = sorted(name for name in pytz.all_timezones_set if "/" in name)


def offsets(zone: str | None) -> dict[str, str]:
    """The offset from UTC that each abbreviation stands for, in a column with this time zone."""
    certain = {name: offset for offset, names in _ABBREVIATIONS.items() for name in names.split()}
    return certain | {name: meanings[zone] for name, meanings in AMBIGUOUS.items() if zone in meanings}
