"""From a map to a plan: its rules with their names, types and constants resolved. The dry run and the SQL follow it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

from seshat_engine.maps import rules
from seshat_engine.maps.blockers import FixStep, quoted
from seshat_engine.maps.document import HMAC_SHA256, MEASURE, Column, DerivedColumn, Dimension, SourceMap, bare_name
from seshat_engine.maps.outcome import Blocker
from seshat_engine.maps.rules import Numbering
from seshat_engine.maps.rules.cleaning import with_policy
from seshat_engine.maps.rules.scope import OtherColumn, Others, Pending, Scope, Unrunnable
from seshat_engine.maps.rules.shared_dimension import shared_attributes


@dataclass(frozen=True)
class SilverColumn:
    name: str
    rule: rules.Rule
    source: str | None  # the source column that a blocker points at
    is_derived: bool = False
    is_measure: bool = False
    is_hashed: bool = False


@dataclass(frozen=True)
class PlannedDimension:
    name: str  # without its schema
    key: tuple[SilverColumn, ...]  # where the first is NULL, the fact gets the key -1
    others: tuple[SilverColumn, ...]
    remedy: Literal["latest", "commonest"] | None = None
    owner: str | None = None  # the looked-up table that builds it, if it is shared


@dataclass(frozen=True)
class PlannedLookup:
    id: str
    table: str
    match: rules.Match | None  # None if it cannot run
    unmatched: Literal["block", "keep", "drop"]


@dataclass(frozen=True)
class Plan:
    """A map's resolved rules. Those that cannot run are left out, so it is complete only if there is no blocker."""

    columns: tuple[SilverColumn, ...]  # kept, then derived, each in the map's order
    numberings: tuple[Numbering, ...]
    filters: tuple[tuple[str, rules.Filter | None], ...]  # by id; first the lookups that drop rows
    key: tuple[SilverColumn, ...] | None  # without its occurrence number
    key_has_occurrence: bool
    dimensions: tuple[PlannedDimension, ...]
    fact_date: SilverColumn | None
    calendar_zone: str = "UTC"  # where a timestamptz is read as a day
    lookups: tuple[PlannedLookup, ...] = ()
    # What each taken column is in its own table, if the other maps were given.
    taken: Mapping[rules.Rule, OtherColumn] = field(default_factory=dict, compare=False)

    @cached_property
    def conditions(self) -> list[rules.Test]:
        """The conditions of every filter and column."""
        return [part for part in self.walk() if isinstance(part, rules.Test)]

    def walk(self) -> Iterator[rules.PlannedRule]:
        """Every part of every lookup, filter and column."""
        holders = [*(one.match for one in self.lookups), *(one for _, one in self.filters)]
        for holder in (*filter(None, holders), *(column.rule for column in self.columns)):
            yield from holder.walk()

    @property
    def copied_sources(self) -> set[str]:
        """The source columns, dropped ones too, whose own values may reach silver through a derived column."""
        return {name for column in self.columns if column.is_derived for name in column.rule.copied_sources}

    def text_tests_on(self, source: str) -> list[rules.TextTest]:
        return [one for one in self.conditions if isinstance(one, rules.TextTest) and one.source == source]

    def rollups_on(self, source: str) -> list[rules.Rollup]:
        """The rollups of this source column itself."""
        return [rollup for rollup in self._rollups if source in rollup.sources]

    @cached_property
    def _rollups(self) -> list[rules.Rollup]:
        rollups = (column.rule for column in self.columns if isinstance(column.rule, rules.Rollup))
        return [one for one in rollups if isinstance(one.of, rules.Cleaned | rules.Filled)]


def cleaned_of(rule: rules.Rule) -> rules.Cleaned:
    """The cleaning that a kept column or a rollup starts from."""
    return next(part for part in rule.walk() if isinstance(part, rules.Cleaned))


def resolve(
    source_map: SourceMap,
    column_names: Collection[str],
    *,
    masked: Collection[str] = (),
    others: Others | None = None,
    unruled: Collection[str] = (),
) -> tuple[Plan, list[Blocker]]:
    """Returns the plan of all rules that can run, and a blocker for each one that cannot.

    Lookups are checked against their tables only if `others` is given. `unruled` are the masked columns on which
    governance has still to rule.
    """
    scope = Scope(source_map, column_names, masked, partial(rules.built_on, source_map), others, unruled)
    _add_rules(source_map, scope)
    named: dict[str, SilverColumn | Numbering] = {}
    for found in (*_kept(source_map, scope), *_derived(source_map, scope)):
        named.setdefault(found.name, found)
    columns = {name: found for name, found in named.items() if isinstance(found, SilverColumn)}
    numberings = tuple(found for found in named.values() if isinstance(found, Numbering))

    key_names = source_map.meta.primary_key
    occurrences = {numbering.name for numbering in numberings if numbering.kind == "occurrence"}
    key = _all_or_none([name for name in key_names if name not in occurrences], columns)
    day = next(iter(source_map.date_columns), None)
    fact_date = columns.get(day.silver_name) if day else None
    dropping = [one for one in source_map.lookups if one.unmatched == "drop"]
    filter_ids = [*(one.id for one in dropping), *(one.id for one in source_map.row_filters)]
    plan = Plan(
        columns=tuple(columns.values()),
        numberings=numberings,
        filters=tuple(zip(filter_ids, (rule.get() for rule in scope.filters), strict=True)),
        key=key or None,
        key_has_occurrence=not occurrences.isdisjoint(key_names),
        dimensions=tuple(_dimensions(source_map, columns, scope)),
        fact_date=fact_date if fact_date and fact_date.rule.type.has_day else None,
        calendar_zone=day.time_zone if day and day.time_zone else "UTC",
        lookups=tuple(
            PlannedLookup(one.id, one.table, scope.lookups[one.id].get(), one.unmatched)
            for one in source_map.lookups
            if one is source_map.lookup_named(one.id)
        ),
        taken=scope.taken,
    )
    return plan, scope.blockers


def _add_rules(source_map: SourceMap, scope: Scope) -> None:
    for name, column in reversed(scope.columns.items()):
        if name in scope.names and column.is_kept:
            scope.cleaned[name] = rules.CleaningRule(column).resolve(scope)
            scope.kept[name] = Pending(scope, quoted(name), partial(_with_missing_values, column, scope))
    for entry in source_map.derivations:
        scope.derived.setdefault(entry.name, Pending(scope, quoted(entry.name), partial(_derivation, entry, scope)))
    for lookup in source_map.lookups:
        label = f"the lookup {quoted(lookup.id)}"
        match = scope.lookups.setdefault(
            lookup.id, Pending(scope, label, partial(rules.LookupRule(lookup).resolve, scope))
        )
        if lookup.unmatched == "drop":
            scope.filters.append(
                Pending(scope, f"the rows that {label} drops", partial(_unmatched, match, label, scope))
            )
    for one in source_map.row_filters:
        scope.filters.append(Pending(scope, f"filter {quoted(one.id)}", partial(rules.FilterRule(one).resolve, scope)))


def _unmatched(match: Pending[rules.Match | None], label: str, scope: Scope) -> rules.Filter | None:
    with scope.trying(f"Dropping what {label} does not match", FixStep.FILTERS):
        return rules.Unmatched(match=found) if (found := match.get()) else None
    return None


def _with_missing_values(column: Column, scope: Scope) -> rules.Rule:
    name = column.source_name
    rule: rules.Rule = scope.cleaned[name]
    if column.fill_from:
        fill = rules.FillRule(column, column.fill_from)
        with scope.trying(fill.subject, FixStep.DERIVE, name):
            rule = fill.resolve(scope)
    with scope.trying(f"The missing policy of {quoted(name)}", FixStep.COLUMNS, name):
        return with_policy(rule, column, scope)
    return rule


def _kept(source_map: SourceMap, scope: Scope) -> Iterator[SilverColumn]:
    fact = source_map.gold_star.fact
    measures = set(fact.measures if fact else ())
    for name, rule in [(name, pending.get()) for name, pending in scope.kept.items()]:
        column = scope.columns[name]
        with scope.trying(f"The transform of {quoted(name)}", FixStep.PERSONAL, name):
            if column.transform not in (None, HMAC_SHA256):
                raise Unrunnable(f"the only transform is {HMAC_SHA256}. Use it, or drop the column")
            if column.transform and rule.type.kind != "text":
                raise Unrunnable("a hash is text. Change the column's type", "bad_type")
        is_measure = column.gold_placement == MEASURE or column.rename_to in measures
        is_hashed = column.transform is not None
        yield SilverColumn(column.rename_to or name, rule, name, is_measure=is_measure, is_hashed=is_hashed)


def _derivation(entry: DerivedColumn, scope: Scope) -> rules.Rule | None:
    written = rules.derived_rule(entry)
    with scope.trying(written.subject, written.step, written.origin(scope)):
        rule = written.resolve(scope)
        if rule is not None and not isinstance(rule, Numbering):
            scope.waiting[-1].require_small(rule)
            for name in sorted(rule.sources):  # in case a kind forgets to ask
                scope.require_unmasked(name)
            return rule
    return None


def _derived(source_map: SourceMap, scope: Scope) -> Iterator[SilverColumn | Numbering]:
    for column in source_map.derived_columns:
        written = rules.derived_rule(column, source_map)
        origin, rule = written.origin(scope), None
        if isinstance(written, rules.RowNumberRule):
            with scope.trying(written.subject, FixStep.DERIVE, origin):
                yield written.resolve(scope)
        elif (rule := scope.derived[column.name].get()) is None:
            continue
        if rule:
            source = None if origin and scope.is_derived(origin) else origin
            is_measure = _is_listed_as_measure(column.name, source_map)
            yield SilverColumn(column.name, rule, source, is_derived=True, is_measure=is_measure)
        if origin is not None:
            with scope.trying(written.subject, FixStep.DERIVE, origin):
                scope.require_known(origin)


def _dimensions(source_map: SourceMap, columns: dict[str, SilverColumn], scope: Scope) -> Iterator[PlannedDimension]:
    for dimension in source_map.gold_star.dimensions:
        key_names = list(dict.fromkeys([*dimension.attributes[:1], *dimension.natural_key]))
        if key := _all_or_none(key_names, columns):
            others = [columns[name] for name in dimension.attributes if name in columns and name not in key_names]
            planned = PlannedDimension(bare_name(dimension.name), key, tuple(others), dimension.fan_out)
            with scope.trying(f"The shared dimension {quoted(planned.name)}", FixStep.COLUMNS):
                yield _shared(dimension, planned, scope) if dimension.lookup else planned


def _shared(dimension: Dimension, planned: PlannedDimension, scope: Scope) -> PlannedDimension:
    """Its key is the owner's, so a row with no match has none, and gets the unknown member."""
    taken = shared_attributes(dimension, {one.name: one.rule for one in planned.key + planned.others}, scope)
    key = tuple(replace(one, rule=taken[one.name], is_hashed=False) for one in planned.key)
    return replace(planned, key=key, owner=taken[key[0].name].match.table)


def _all_or_none(names: list[str], columns: dict[str, SilverColumn]) -> tuple[SilverColumn, ...]:
    return tuple(columns[name] for name in dict.fromkeys(names)) if all(name in columns for name in names) else ()


def _is_listed_as_measure(name: str | None, source_map: SourceMap) -> bool:
    fact = source_map.gold_star.fact
    return fact is not None and name in fact.measures
