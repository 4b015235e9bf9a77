"""From a map to a plan, which the dry run and the SQL drafts both follow."""

from collections.abc import Collection, Iterator

from seshat_engine.maps.blockers import Mend, quoted
from seshat_engine.maps.document import HMAC_SHA256, MEASURE, RowFilter, SourceMap, bare_name
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.plan.expressions import Expressions
from seshat_engine.maps.plan.rules import Dimension, Filter, Numbering, Plan, SilverColumn
from seshat_engine.maps.plan.scope import Scope, Unrunnable

__all__ = ["Plan", "resolve"]


def resolve(
    source_map: SourceMap, column_names: Collection[str], *, masked: Collection[str] = ()
) -> tuple[Plan, list[Blocker]]:
    """All of the map that can run, and a blocker for each rule that cannot."""
    scope = Scope(source_map, column_names, masked)
    expressions = Expressions(source_map, scope)
    named: dict[str, SilverColumn | Numbering] = {}
    for found in (*_kept(source_map, scope, expressions), *_derived(source_map, scope, expressions)):
        named.setdefault(found.name, found)
    columns = {name: found for name, found in named.items() if isinstance(found, SilverColumn)}
    numberings = tuple(found for found in named.values() if isinstance(found, Numbering))

    key_names = source_map.meta.primary_key
    occurrences = {numbering.name for numbering in numberings if numbering.kind == "occurrence"}
    key = _all_of([name for name in key_names if name not in occurrences], columns)
    day = next(iter(source_map.date_columns), None)
    fact_date = columns.get(day.rename_to or "") if day else None
    plan = Plan(
        columns=tuple(columns.values()),
        numberings=numberings,
        filters=tuple((one.id, _filter(one, scope, expressions)) for one in source_map.row_filters),
        key=key or None,
        key_has_occurrence=not occurrences.isdisjoint(key_names),
        dimensions=tuple(_dimensions(source_map, columns)),
        fact_date=fact_date if fact_date and fact_date.rule.type.has_day else None,
        calendar_zone=day.time_zone if day and day.time_zone else "UTC",
    )
    return plan, scope.blockers


def _kept(source_map: SourceMap, scope: Scope, expressions: Expressions) -> Iterator[SilverColumn]:
    for name, rule in expressions.kept.items():
        column = scope.columns[name]
        with scope.trying(f"The transform of {quoted(name)}", Mend.PERSONAL, name):
            if column.transform not in (None, HMAC_SHA256):
                raise Unrunnable(f"the only transform is {HMAC_SHA256}. Use it, or drop the column")
            if column.transform and rule.type.kind != "text":
                raise Unrunnable("a hash is text. Change the column's type", "bad_type")
        is_measure = column.gold_placement == MEASURE or _is_listed_as_measure(column.rename_to, source_map)
        is_hashed = column.transform is not None
        yield SilverColumn(column.rename_to or name, rule, name, is_measure=is_measure, is_hashed=is_hashed)


def _derived(source_map: SourceMap, scope: Scope, expressions: Expressions) -> Iterator[SilverColumn | Numbering]:
    for column in source_map.derived_columns:
        subject, origin = f"The derived column {quoted(column.name)}", expressions.origin(column)
        with scope.trying(subject, Mend.DERIVE, origin):
            rule = expressions.derived(column, subject)
            if isinstance(rule, Numbering):
                yield rule
            elif rule:
                is_measure = _is_listed_as_measure(column.name, source_map)
                yield SilverColumn(column.name, rule, origin, is_derived=True, is_measure=is_measure)
            if origin is not None:
                scope.require_known(origin)


def _filter(row_filter: RowFilter, scope: Scope, expressions: Expressions) -> Filter | None:
    subject = f"Filter {quoted(row_filter.id)}"
    with scope.trying(subject, Mend.FILTERS):
        if not row_filter.drop_when and not row_filter.drop_duplicates:
            raise Unrunnable("give it drop_when or drop_duplicates. Prose cannot be tried")
        if (tests := expressions.conditions(row_filter.drop_when, subject, Mend.FILTERS)) is not None:
            return Filter(tests, row_filter.drop_duplicates)
    return None


def _dimensions(source_map: SourceMap, columns: dict[str, SilverColumn]) -> Iterator[Dimension]:
    for dimension in source_map.gold_star.dimensions:
        key_names = list(dict.fromkeys([*dimension.attributes[:1], *dimension.natural_key]))
        if key := _all_of(key_names, columns):
            others = [columns[name] for name in dimension.attributes if name in columns and name not in key_names]
            yield Dimension(bare_name(dimension.name), key, tuple(others), dimension.fan_out)


def _all_of(names: list[str], columns: dict[str, SilverColumn]) -> tuple[SilverColumn, ...]:
    return tuple(columns[name] for name in dict.fromkeys(names)) if all(name in columns for name in names) else ()


def _is_listed_as_measure(name: str | None, source_map: SourceMap) -> bool:
    fact = source_map.gold_star.fact
    return fact is not None and name in fact.measures
