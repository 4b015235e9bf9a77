"""Defines which texts count as blank, a number, a date or a boolean.

Each `_sql` function takes a DuckDB expression and gives one that is NULL where the text does not fit. A pattern decides
what fits, never an engine's own cast: DuckDB takes `1_000` and `0x1F`, PostgreSQL takes `today`. Patterns keep to
the syntax that both read alike.
"""

from seshat_engine.values.date_formats import ISO_PATTERNS, TemporalType, date_pattern
from seshat_engine.values.dates import datetime_sql
from seshat_engine.values.numbers import PLAIN_NUMBER, NumberFormat, number_pattern, number_sql, sign_rewrites
from seshat_engine.values.texts import FALSE_TEXTS, TRUE_TEXTS, WHITESPACE, boolean_sql, clean, cleaned_sql

__all__ = [
    "FALSE_TEXTS",
    "ISO_PATTERNS",
    "PLAIN_NUMBER",
    "TRUE_TEXTS",
    "WHITESPACE",
    "NumberFormat",
    "TemporalType",
    "boolean_sql",
    "clean",
    "cleaned_sql",
    "date_pattern",
    "datetime_sql",
    "number_pattern",
    "number_sql",
    "sign_rewrites",
]
