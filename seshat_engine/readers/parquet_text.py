"""Writes the values of a Parquet column as text."""

import datetime as dt
import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_OUT_OF_RANGE = "<value out of range"  # how Arrow writes a year beyond 32,767


def as_text(column: pa.Array, fine: pa.Array) -> pa.StringArray:
    """`fine` is the same column, with any INT96 in nanoseconds. Those wrap around outside the years 1677 to 2262."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return as_text(column.dictionary, fine.dictionary).take(column.indices)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind) or pa.types.is_date(kind):
        return _moments(column, fine)
    if pa.types.is_decimal(kind):
        text = column.cast(pa.string())
        if not pc.match_substring(text, "E").true_count:
            return text
        return pa.array([None if value is None else f"{value:f}" for value in column.to_pylist()], pa.string())
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)
    if is_text or (pa.types.is_primitive(kind) and not pa.types.is_duration(kind) and "binary" not in str(kind)):
        return column.cast(pa.string())
    return pa.array([None if value is None else _to_text(value) for value in _values(column, fine)], pa.string())


def _moments(column: pa.Array, fine: pa.Array) -> pa.StringArray:
    zone = "Z" if getattr(column.type, "tz", None) else ""
    local = column.cast(pa.timestamp(column.type.unit)) if zone else column
    text = local.cast(pa.string())
    if fine.type != column.type:
        # Both sides wrap around alike, so what is left is the nanoseconds within the millisecond.
        rest = pc.subtract(fine.view(pa.int64()), pc.multiply(column.view(pa.int64()), 10**6))
        text = pc.binary_join_element_wise(text, pc.utf8_lpad(rest.cast(pa.string()), 6, "0"), "")
    if (is_far := pc.starts_with(text, _OUT_OF_RANGE)).true_count:
        text = pc.if_else(is_far, _far_moments(local), text)
    if getattr(column.type, "unit", "s") != "s":  # each text ends in a fraction
        text = pc.utf8_rtrim(pc.utf8_rtrim(text, "0"), ".")
    return (
        pc.if_else(pc.ends_with(text, "infinity"), text, pc.binary_join_element_wise(text, zone, "")) if zone else text
    )


def _far_moments(column: pa.Array) -> pa.StringArray:
    """The type's largest number, and its negative, are how DuckDB and PostgreSQL store infinity."""
    numbers = column.view(pa.int32() if column.type.bit_width == 32 else pa.int64()).fill_null(0).to_numpy()
    written = np.char.replace(np.datetime_as_string(column.to_numpy(zero_copy_only=False)), "T", " ")
    most = np.iinfo(numbers.dtype).max
    return pa.array(np.select([numbers == most, numbers <= -most], ["infinity", "-infinity"], written), pa.string())


def _values(column: pa.Array, fine: pa.Array) -> list[Any]:
    """Python's values, but with times as text at any depth: Python has no nanoseconds, and no year after 9999."""
    kind = column.type
    if not _holds_time(kind):
        return list(column.to_pylist())
    if pa.types.is_duration(kind):
        return [None if count is None else _duration(count, kind.unit) for count in column.view(pa.int64()).to_pylist()]
    if pa.types.is_struct(kind):
        fields = zip(*map(_values, column.flatten(), fine.flatten()), strict=True)
        rows = zip(fields, column.is_valid().to_pylist(), strict=True)
        return [dict(zip(kind.names, row, strict=True)) if is_valid else None for row, is_valid in rows]
    if pa.types.is_map(kind):
        entries = _values(*(one.cast(pa.list_(one.type.field(0))) for one in (column, fine)))
        return [None if row is None else [list(entry.values()) for entry in row] for row in entries]
    if pa.types.is_nested(kind):
        items = iter(_values(column.flatten(), fine.flatten()))
        lengths = pc.list_value_length(column).to_pylist()
        return [None if length is None else [next(items) for _ in range(length)] for length in lengths]
    return list(_moments(column, fine).to_pylist())


def _holds_time(kind: pa.DataType) -> bool:
    return pa.types.is_temporal(kind) or any(_holds_time(kind.field(one).type) for one in range(kind.num_fields))


def _duration(count: int, unit: str) -> str:
    seconds, nanoseconds = divmod(count * (10**9 // _PER_SECOND[unit]), 10**9)
    fraction = f".{nanoseconds:09}".removesuffix("000") if nanoseconds else ""
    return f"{dt.timedelta(seconds=seconds)}{fraction}"


def _to_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_to_text)
    if isinstance(value, bytes):
        try:
            if b"\0" not in value:
                return value.decode()  # older writers do not mark their text as text
        except UnicodeDecodeError:
            pass
        return f"\\x{value.hex()}"
    return str(value)
