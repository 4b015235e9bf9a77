"""What was measured on this table outranks what was measured on another: its placeholders, formats and widths."""

from seshat_engine.maps.document import Column
from seshat_engine.maps.steps import columns
from seshat_engine.maps.types import TEXT, SilverType, parse_type
from seshat_engine.profile.model import ColumnProfile


def keep_own_reading(column: Column, own: Column | None, stats: ColumnProfile, *, is_key: bool) -> list[str]:
    """Fits a column that came from another table. `own` is this table's entry for it. Returns notes."""
    if own is None or not own.is_kept or own.transform:
        own = Column(source_name=stats.name)
        columns.keep_with_defaults(own, stats, set())
    column.null_tokens = merged_null_tokens(column, own, stats, is_key=is_key)
    column.repair_encoding |= own.repair_encoding
    column.plain_digits |= own.plain_digits
    column.unwrap_text |= own.unwrap_text
    theirs, ours = (parse_type(one.silver_type) or TEXT for one in (column, own))
    if theirs.family != ours.family or stats.distinct_values is None:
        return []
    column.date_format, column.number_format = own.date_format, own.number_format
    column.round |= own.round
    if theirs.kind == "timestamptz" and own.date_format:
        column.time_zone = own.time_zone or column.time_zone  # a format may need it
    if (own.true_values or own.false_values) and theirs.kind == "boolean":
        column.true_values, column.false_values = [*own.true_values], [*own.false_values]
    if not is_too_narrow(theirs, ours, stats):
        return []
    column.silver_type, column.time_zone = own.silver_type, own.time_zone
    return [f"{stats.name} stays {ours}, since {theirs} may not hold its values."]


def merged_null_tokens(carried: Column, own: Column, stats: ColumnProfile, *, is_key: bool) -> list[str]:
    if is_key and carried.silver_type == "text":  # a key is proved with its placeholders as values
        return [one for one in carried.null_tokens if one not in stats.placeholders or one in own.null_tokens]
    remapped = {line.old for line in carried.value_map}
    return list(dict.fromkeys([*carried.null_tokens, *(one for one in own.null_tokens if one not in remapped)]))


def is_too_narrow(wanted: SilverType, own: SilverType, stats: ColumnProfile) -> bool:
    if not (wanted.is_number and own.is_number):
        return wanted.kind == "date" and own.kind in ("timestamp", "timestamptz")
    measured = parse_type(stats.proposed_type) or TEXT
    needed = measured if measured.is_number else own
    # A measured type leaves room to grow, which no value needs yet.
    digits = min(_whole_digits(needed), stats.max_length or 0)
    return wanted.scale < needed.scale or _whole_digits(wanted) < digits


def _whole_digits(silver_type: SilverType) -> int:
    return len(str(silver_type.bounds[1] + 1)) - 1 - silver_type.scale
