"""Counts each lookup's matched and unmatched rows in PostgreSQL, as the dry run counts them."""

from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.silver import silver_parts


def lookup_counts(blueprint: Blueprint, dialect: SqlDialect, *, hashes: bool = True) -> str:
    """A query for one row: `matched_0`, `unmatched_0`, and so on for each lookup.

    They count the rows that no filter drops. A lookup that drops its unmatched rows counts them all, as a filter does.
    """
    parts = silver_parts(blueprint, dialect, hashes=hashes)
    tests, counts = [f"({parts.is_kept}) IS NOT FALSE AS stays"], []
    for place, lookup in enumerate(blueprint.plan.lookups):
        tests.append(f"{parts.is_unmatched[lookup.id]} AS lacks_{place}")
        among = "" if lookup.unmatched == "drop" else " AND stays"
        counts.append(f"count(*) FILTER (WHERE NOT lacks_{place} AND stays) AS matched_{place}")
        counts.append(f"count(*) FILTER (WHERE lacks_{place}{among}) AS unmatched_{place}")
    return f"SELECT {', '.join(counts)} FROM (SELECT {', '.join(tests)} FROM {parts.relations} OFFSET 0) AS tried"
