"""Counts from the profile, and sentences that cite them. None holds a value from a row."""

from collections.abc import Sequence

from seshat_engine.errors import InputError
from seshat_engine.maps.types import TEXT, parse_type
from seshat_engine.plurals import counted
from seshat_engine.profile.model import PENDING, ColumnProfile, Identity, Profile


def of_rows(profile: Profile, rows: int) -> str:
    return f"{rows:,} of {counted(profile.row_count, 'row')}" if profile.row_count is not None else PENDING


def column_stats(profile: Profile, name: str) -> ColumnProfile:
    if name not in profile.by_name:
        raise InputError(f"The source has no column named {name}.")
    return profile.by_name[name]


def blank_rows(stats: ColumnProfile) -> int:
    return (stats.missing_count if stats.blank_count is None else stats.blank_count) or 0


def unknown_rows(stats: ColumnProfile) -> int:
    """Counts the rows that are blank or hold a placeholder."""
    return blank_rows(stats) + sum(stats.placeholders.values())


def missing_fact(profile: Profile, stats: ColumnProfile) -> str:
    placeholders = sum(stats.placeholders.values())
    also = f", and a placeholder in {placeholders:,} more" if placeholders else ""
    return f"{stats.name} is blank in {of_rows(profile, blank_rows(stats))}{also}."


def shape_fact(profile: Profile, stats: ColumnProfile) -> str:
    if stats.distinct_values is None or profile.row_count is None:
        return PENDING
    missing = f"{blank_rows(stats):,} blank" if blank_rows(stats) else "none blank"
    return f"{counted(stats.distinct_values, 'distinct value')} in {counted(profile.row_count, 'row')}, {missing}."


def type_family(silver_type: str) -> str:
    """The type without its width, which a few more rows may change."""
    parsed = parse_type(silver_type) or TEXT
    return f"number with {parsed.scale} places" if parsed.is_number else parsed.kind


def business_date(profile: Profile) -> str | None:
    """The best date column to feed the calendar, even if its format is still ambiguous."""
    ranked = [*(fresh.column for fresh in profile.freshness), *(c.name for c in profile.columns if c.role == "date")]
    usable = (profile.by_name[name] for name in ranked if name in profile.by_name)
    return next((c.name for c in usable if c.role != "loader" and c.name not in profile.sensitive_columns), None)


def proves_key(profile: Profile, columns: Sequence[str]) -> bool:
    chosen = set(columns)
    proved = [*profile.keys, *([profile.pk.columns] if profile.pk and profile.pk.is_unique_after_trim else [])]
    is_complete = all(name in profile.by_name and not blank_rows(profile.by_name[name]) for name in chosen)
    return is_complete and any(chosen >= set(key) for key in proved)


def identity_fact(identity: Identity) -> str:
    return f"{identity.formula} holds in {identity.rows_holding:,} of {counted(identity.rows_tested, 'row')} tested."
