"""The rules of a map that questions are about, as plain JSON.

Answers are stored under these, so they leave out what changes no value: silver names, ids, reasons, the order of a
list and the width of a number.
"""

from collections.abc import Collection

from seshat_engine.fingerprints import canonical_json
from seshat_engine.maps import rules
from seshat_engine.maps.document import Condition, DerivedColumn, Dimension, RowFilter, SourceMap
from seshat_engine.maps.origins import made_from
from seshat_engine.maps.star import layout
from seshat_engine.maps.types import TEXT, parse_type

_FORMATS = {"date_format", "time_zone", "number_format", "round"}
_RESPELLING = {"plain_digits", "unwrap_text"}
_MENDING = {"repair_encoding", "letter_case", "transform", *_RESPELLING}


def spelling(source_map: SourceMap, name: str) -> object:
    """The type and format that a column's text is read by. None if the map has no such column."""
    if (column := source_map.column(name)) is None:
        return None
    silver_type = parse_type(column.silver_type) or TEXT
    kind = "number" if silver_type.is_number else silver_type.kind
    booleans = [sorted(column.true_values), sorted(column.false_values)]
    return [column.is_kept, kind, column.model_dump(mode="json", include=_FORMATS), booleans]


def recorded_values(source_map: SourceMap, name: str) -> object:
    """All that turns a column's text into a value, before anything missing is filled."""
    if (column := source_map.column(name)) is None:
        return None
    remaps = sorted([one.old, one.new] for one in column.value_map)
    return [spelling(source_map, name), column.model_dump(include=_MENDING), sorted(column.null_tokens), remaps]


def missing_values(source_map: SourceMap, name: str) -> object:
    """Which of a column's values count as missing, and what they become."""
    if (column := source_map.column(name)) is None or not column.is_kept:
        return None
    missing = sorted({*column.null_tokens, *(one.old for one in column.value_map if not one.new.strip())})
    return [missing, column.missing_rule, column.fill_from and column.fill_from.to_plain()]


def values(source_map: SourceMap, name: str) -> object:
    if isinstance(derived := source_map.named(name), DerivedColumn):
        return _derived_values(source_map, derived)
    return [recorded_values(source_map, name), missing_values(source_map, name)]


def _derived_values(source_map: SourceMap, derived: DerivedColumn) -> object:
    """Every rule that goes into a derived column. They are listed flat, since a wrong map may hold a circle."""
    found = (source_map.named(name) for name in made_from(source_map, [derived.name]))
    return [
        [one.what_runs, one.type] if isinstance(one, DerivedColumn) else one and values(source_map, one.source_name)
        for one in found
    ]


def computed_values(source_map: SourceMap, name: str) -> object:
    """A column's missing values and, if they are computed, their decimal places and the values that go in."""
    column, computed = source_map.column(name), None
    if column and column.fill_from:
        inputs = {one: values(source_map, one) for one in rules.term_columns(column.fill_from)}
        computed = [(parse_type(column.silver_type) or TEXT).scale, inputs]
    return [missing_values(source_map, name), computed]


def derived_column(source_map: SourceMap, name: str) -> object:
    """A derived column's rule, and the values that it reads."""
    if (derived := source_map.derived_named(name)) is None:
        return None
    if derived.when:
        return _conditions(source_map, derived.when)
    rule = derived.what_runs | {"value_map": sorted([one.old, one.new] for one in derived.value_map)}
    return [rule, {one: values(source_map, one) for one in rules.derived_rule(derived).inputs}]


def key(source_map: SourceMap) -> object:
    parts = source_map.meta.primary_key
    derived = [derived_column(source_map, one.name) for one in source_map.derivations if one.name in parts]
    return [[column.source_name for column in source_map.key_columns], derived]


def repeats(source_map: SourceMap, counters: Collection[str]) -> object:
    """Which rows share a key, whether they are numbered, and which copies are dropped."""
    parts = [values(source_map, column.source_name) for column in source_map.key_columns]
    dropped = sorted(
        [canonical_json(one.keep_latest.to_plain())] if one.keep_latest else _conditions(source_map, one.drop_when)
        for one in filters_of_repeats(source_map, counters)
    )
    return [key(source_map), parts, source_map.generated("occurrence") is not None, dropped]


def filters_of_repeats(source_map: SourceMap, counters: Collection[str]) -> list[RowFilter]:
    """Those that drop exact copies or earlier rows, and those that pick rows by a counter."""
    return [
        rule
        for rule in source_map.row_filters
        if rule.drop_duplicates
        or rule.keep_latest
        or (rule.drop_when and all(one.column in counters for one in rule.drop_when))
    ]


def reporting_date(source_map: SourceMap) -> object:
    date = layout.calendar_column(source_map)
    return date and [date.name_in_rules, values(source_map, date.name_in_rules)]


def summing(source_map: SourceMap, name: str) -> object:
    """Whether a source column is summed, and whether as money."""
    column, fact = source_map.column(name), source_map.gold_star.fact
    if not (column and column.is_kept and fact):
        return None
    return [column.rename_to in fact.measures, column.rename_to in fact.additive_money_measures]


def dimension(source_map: SourceMap, key_name: str, attributes: list[str]) -> object:
    """What makes a member of the dimension that a source column heads, and where those attributes of it are."""
    if (found := dimension_headed_by(source_map, key_name)) is None:
        return None
    sources = {column.rename_to: column.source_name for column in source_map.kept}
    inside = sorted(sources[name] for name in found.attributes if name in sources)
    on_fact = {sources.get(name) for name in source_map.gold_star.degenerate_dimensions}
    parts = sorted(sources.get(name, name) for name in found.key_names)
    return [parts, inside, sorted(on_fact.intersection(attributes), key=str), found.fan_out]


def survivors(source_map: SourceMap, key_name: str, attributes: list[str]) -> object:
    """All that decides which value each member keeps."""
    found = dimension_headed_by(source_map, key_name)
    date = reporting_date(source_map) if found and found.fan_out == "latest" else None
    return [dimension(source_map, key_name, attributes), {one: values(source_map, one) for one in attributes}, date]


def dimension_headed_by(source_map: SourceMap, name: str) -> Dimension | None:
    """The dimension whose first attribute from the source is this column."""
    sources = {column.rename_to: column.source_name for column in source_map.kept}
    for one in source_map.gold_star.dimensions:
        if next((sources[silver] for silver in one.attributes if silver in sources), None) == name:
            return one
    return None


def _conditions(source_map: SourceMap, conditions: list[Condition]) -> list[str]:
    tests = ([one.to_plain() | {"values": sorted(one.values)}, _tested(source_map, one)] for one in conditions)
    return sorted(map(canonical_json, tests))


def _tested(source_map: SourceMap, condition: Condition) -> object:
    """A comparison reads the column's value. Any other test reads its text."""
    if condition.test in rules.COMPARISONS or isinstance(source_map.named(condition.column), DerivedColumn):
        return values(source_map, condition.column)
    column = source_map.column(condition.column)
    is_repaired, respelling = bool(column and column.repair_encoding), column and column.model_dump(include=_RESPELLING)
    return [is_repaired, respelling] if respelling else is_repaired
