"""The ways in which two columns can hold one key and spell it differently."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, get_args

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine import duck
from seshat_engine.profile.coded import CodedColumn, matching
from seshat_engine.profile.model import ColumnProfile, Reading
from seshat_engine.profile.parsed import NEARLY_ALL
from seshat_engine.relationships.model import MatchRemedy, NearMissKind
from seshat_engine.values import NumberFormat, TemporalType, datetime_sql

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_WHOLE_NUMBER = r"^[+-]?[0-9]{1,18}(\.0*)?$"
_DATE_TYPES: dict[str, TemporalType] = {kind: kind for kind in get_args(TemporalType) if kind != "time"}


@dataclass(frozen=True)
class KeyColumn:
    profile: ColumnProfile
    coded: CodedColumn


@dataclass(frozen=True)
class CommonSpelling:
    """The distinct values of two columns, written alike. A value that cannot be written so is NULL."""

    child: pa.Array
    parent: pa.Array
    remedy: MatchRemedy | None = None


def common_spellings(child: KeyColumn, parent: KeyColumn) -> Iterator[CommonSpelling]:
    """Each way in which a map could clean the two columns alike."""

    def remedy(kind: NearMissKind, ours: dict[str, str], theirs: dict[str, str], advice: str) -> MatchRemedy:
        names = {"from_column": child.profile.name, "to_column": parent.profile.name}
        return MatchRemedy(kind=kind, **names, from_keys=ours, to_keys=theirs, advice=advice)

    for our_date, their_date in product(date_readings(child.profile), date_readings(parent.profile)):
        if our_date != their_date or our_date.date_format != "%Y-%m-%d":  # which spells each day one way
            kind = max(our_date.proposed_type, their_date.proposed_type, key=list(_DATE_TYPES).index)
            keys = _date_keys(kind, our_date), _date_keys(kind, their_date)
            with duck.connect() as database:
                moments = [as_moments(child.coded.values, our_date, database)]
                moments += [as_moments(parent.coded.values, their_date, database)]
            yield CommonSpelling(
                moments[0], moments[1], remedy("date", *keys, f"Read both as {kind}, each in its own format.")
            )
    ours, theirs = as_whole_numbers(child.coded.values), as_whole_numbers(parent.coded.values)
    if _number_share(parent.coded, theirs) == 1 and _number_share(child.coded, ours) >= NEARLY_ALL:
        largest = max(pc.max(pc.abs(numbers)).as_py() for numbers in (ours, theirs))
        typed = {"silver_type": "integer" if largest < 2**31 else "bigint"}
        formats = {"from_number_format": _padding(child), "to_number_format": _padding(parent)}
        advice = f"Read both as {typed['silver_type']}."
        yield CommonSpelling(ours, theirs, remedy("number", typed, typed, advice).model_copy(update=formats))
    else:
        upper = {"letter_case": "upper"}
        texts = pc.utf8_upper(child.coded.values), pc.utf8_upper(parent.coded.values)
        yield CommonSpelling(*texts, remedy("letter_case", upper, upper, "Put both in upper case."))


def as_whole_numbers(values: pa.Array) -> pa.Array:
    is_plain = pc.and_(pc.ascii_is_decimal(values), pc.less_equal(pc.binary_length(values), 18))
    if pc.all(is_plain[1:]).as_py():  # spares most ids the patterns
        return pc.if_else(is_plain, values, None).cast(pa.int64())
    numbers = pc.if_else(matching(values, _WHOLE_NUMBER), values, None)
    return pc.replace_substring_regex(numbers, r"^\+|\.0*$", "").cast(pa.int64())


def date_readings(column: ColumnProfile) -> list[Reading]:
    """The ways to read it as dates that the profile found: several where day and month are in doubt."""
    own = Reading(proposed_type=column.proposed_type, date_format=column.date_format, time_zone=column.time_zone)
    return [one for one in column.readings or [column.near_type or own] if one.proposed_type in _DATE_TYPES]


def as_moments(values: pa.Array, reading: Reading, database: "DuckDBPyConnection") -> pa.Array:
    """Microseconds since 1970."""
    parsed = datetime_sql("value", _DATE_TYPES[reading.proposed_type], reading.date_format, reading.time_zone)
    with database.cursor() as cursor:
        cursor.execute("SET TimeZone = 'UTC'")
        cursor.register("distinct_values", pa.table({"value": values}))
        moments = cursor.sql(f"SELECT epoch_us({parsed}) AS moment FROM distinct_values").to_arrow_table()
    return moments["moment"].combine_chunks()


def _date_keys(kind: str, reading: Reading) -> dict[str, str]:
    zone = reading.time_zone or ("UTC" if kind == "timestamptz" != reading.proposed_type else None)
    keys = {"silver_type": kind, "date_format": reading.date_format, "time_zone": zone}
    return {key: value for key, value in keys.items() if value}


def _padding(column: KeyColumn) -> NumberFormat | None:
    """Without it, a map refuses to lose leading zeros."""
    return NumberFormat(zero_padded=True) if matching(column.coded.values, "^[+-]?0[0-9]").any() else None


def _number_share(column: CodedColumn, numbers: pa.Array) -> float:
    return column.rows_with(numbers.is_valid().to_numpy(zero_copy_only=False)) / max(column.real_rows, 1)
