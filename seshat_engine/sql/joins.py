"""A lookup as joins on the other table's silver rows. Each is on equal values, so PostgreSQL can hash it."""

from collections.abc import Iterable

from seshat_engine.maps import rules
from seshat_engine.maps.types import SilverType
from seshat_engine.sql.quoting import comment, ident, idents, indented, listed


def joins(match: rules.Match, table: str, name: str, ours: list[str], as_of: str | None) -> list[str]:
    """The joins that give each row its match in `table`, or NULLs, under the alias `row_alias(name)`."""
    row, keys = row_alias(name), dict(zip(match.theirs, ours, strict=True))
    if not (as_of and match.as_of and match.valid_from):
        return [f"{comment(f'The matching row of {match.table}.')}\n{_left_join(table, row, _equal(row, keys))}"]
    history, period = f"{name}_history", f"{name}_period"
    start = _comparable(ident(match.valid_from), match.as_of.type)
    columns = listed([*map(ident, keys), f"array_agg({start} ORDER BY {start}) AS _starts"])
    starts = f"SELECT\n{columns}\nFROM {table}\nWHERE {ident(match.valid_from)} IS NOT NULL"
    starts += f"\nGROUP BY {idents(keys)}" if keys else ""
    place = f"width_bucket({_comparable(as_of, match.as_of.type)}, {history}._starts)"
    # The kit takes whatever is between square brackets for a name.
    latest = f"SELECT {history}._starts[place] AS start\nFROM (SELECT {place} AS place) AS found\nOFFSET 0"
    return [
        f"{comment(f'The matching rows of {match.table}, as their values of {match.valid_from} in order.')}\n"
        + _left_join(f"(\n{indented(starts)}\n)", history, _equal(history, keys)),
        "-- The latest that is not after ours. width_bucket finds its place by a binary search.\n"
        f"CROSS JOIN LATERAL (\n{indented(latest)}\n) AS {period}",
        _left_join(table, row, [*_equal(row, keys), f"{row}.{start} = {period}.start"]),
    ]


def row_alias(name: str) -> str:
    """With this ending, it is neither a word of SQL nor the name of a step."""
    return f"{name}_row"


def repeated_matches(match: rules.Match, table: str) -> str:
    """A query with a row for each key that several rows of the other table have."""
    columns = match.their_key
    has_key = " AND ".join(f"{ident(name)} IS NOT NULL" for name in columns)
    return f"SELECT FROM {table} AS other\nWHERE {has_key}\nGROUP BY {idents(columns)}\nHAVING count(*) > 1"


def _comparable(value: str, as_of: SilverType) -> str:
    """Both sides get one type, or the whole array would be cast for each row."""
    return value if as_of.kind == "timestamptz" else f"{value}::{'numeric' if as_of.is_number else 'timestamp'}"


def _equal(alias: str, keys: dict[str, str]) -> list[str]:
    return [f"{alias}.{ident(theirs)} = {ours}" for theirs, ours in keys.items()]


def _left_join(relation: str, alias: str, tests: Iterable[str]) -> str:
    return f"LEFT JOIN {relation} AS {alias} ON " + ("\n    AND ".join(tests) or "true")
