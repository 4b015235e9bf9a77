"""Runs the plan's casts in DuckDB over distinct texts, by the grammar in `seshat_engine.values`."""

from typing import assert_never

import duckdb
import pyarrow as pa

from seshat_engine import values
from seshat_engine.dryrun.vectors import Mask, arrow_type, as_mask
from seshat_engine.maps.rules import Cast
from seshat_engine.maps.types import SilverType

_BATCH = 65_536  # DuckDB gives each batch to one thread


def cast_texts(connection: duckdb.DuckDBPyConnection, texts: pa.Array, cast: Cast) -> tuple[pa.Array, Mask]:
    """Returns the cast values, NULL where a text does not fit, and a mask of the lossy casts."""
    table = pa.table({"t": texts})
    connection.register("texts", pa.Table.from_batches(table.to_batches(_BATCH), table.schema))
    try:
        result = connection.sql(_query(cast)).to_arrow_table()
    finally:
        connection.unregister("texts")
    return result["v"].combine_chunks().cast(arrow_type(cast.type)), as_mask(result["lossy"].combine_chunks())


def _query(cast: Cast) -> str:
    kind = cast.type.kind
    match kind:
        case "boolean":
            value = values.boolean_sql("t", cast.true_values, cast.false_values)
        case "date" | "time" | "timestamp" | "timestamptz":
            value = values.datetime_sql("t", kind, cast.date_format, cast.time_zone)
        case "smallint" | "integer" | "bigint" | "numeric":
            return _number_query(cast)
        case "text":
            value = "t"
        case _:
            assert_never(kind)
    # An offset can carry a moment out of the years 1 to 9999, and year() cannot tell 1 BC from AD 1.
    fits = "v::date BETWEEN DATE '0001-01-01' AND DATE '9999-12-31'" if kind == "timestamptz" else "true"
    return f"SELECT CASE WHEN {fits} THEN v END AS v, false AS lossy FROM (SELECT {value} AS v FROM texts)"


def _number_query(cast: Cast) -> str:
    loses_decimals = "false" if cast.rounds else f"length(rtrim(split_part(plain, '.', 2), '0')) > {cast.type.scale}"
    return f"""
        SELECT v, v IS NOT NULL AND (regexp_matches(spelled, '^[+-]?0[0-9]') OR {loses_decimals}) AS lossy
        FROM (
            SELECT *, {_decimal("plain", cast.type)} AS v
            FROM (
                SELECT spelled, {_without_exponent("spelled")} AS plain
                FROM (SELECT {values.number_sql("t", cast.number_format)} AS spelled FROM texts)
            )
        )"""


def _decimal(plain: str, silver_type: SilverType) -> str:
    if silver_type.is_integer:
        digits = 19 if silver_type.kind == "bigint" else 18
        return f"try_cast(try_cast({plain} AS decimal({digits},0)) AS {silver_type})"
    return f"try_cast({plain} AS {silver_type})"


def _without_exponent(number: str) -> str:
    """Rewrites 1.5e3 as 1500. DuckDB's own cast refuses a long mantissa even when the number fits."""
    mantissa = f"ltrim(split_part(lower({number}), 'e', 1), '+-')"
    point = f"1000 + length(split_part({mantissa}, '.', 1)) + try_cast(split_part(lower({number}), 'e', 2) AS integer)"
    padded = f"repeat('0', 1000) || replace({mantissa}, '.', '') || repeat('0', 1000)"
    sign = f"CASE WHEN starts_with({number}, '-') THEN '-0' ELSE '0' END"
    moved = f"{sign} || ltrim(left({padded}, {point}), '0') || '.' || rtrim(substr({padded}, {point} + 1), '0')"
    return f"CASE WHEN contains({number}, 'e') OR contains({number}, 'E') THEN {moved} ELSE {number} END"
