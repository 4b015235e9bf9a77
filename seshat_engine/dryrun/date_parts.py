"""Takes the parts of dates and times, and counts the days between two dates."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun.vectors import Vector, arrow_type, encode
from seshat_engine.duck import text
from seshat_engine.maps import rules
from seshat_engine.maps.types import SilverType

_PARTS = {
    "date": "{}::date",
    "month_start": "date_trunc('month', {})::date",
    "weekday": "isodow({})",
    "iso_week": "week({})",
    **{part: f"{part}({{}})" for part in ("year", "quarter", "month", "day", "hour")},
}


def date_part(connection: duckdb.DuckDBPyConnection, of: Vector, rule: rules.DatePart) -> Vector:
    local = "v"
    if rule.zone:
        local = f"timezone({text(rule.zone)}, v)"
        # A zone can carry a moment out of the years 1 to 9999.
        local = f"(CASE WHEN {local}::date BETWEEN DATE '0001-01-01' AND DATE '9999-12-31' THEN {local} END)"
    found = connection.from_arrow(pa.table({"v": of.values})).select(_PARTS[rule.part].format(local))
    return Vector.of(of.codes, found.to_arrow_table().column(0).combine_chunks().cast(arrow_type(rule.type)))


def days_between(start: Vector, end: Vector, silver_type: SilverType) -> Vector:
    rows = np.arange(len(start.codes))
    return encode([pc.days_between(start.take(rows), end.take(rows))], arrow_type(silver_type))
