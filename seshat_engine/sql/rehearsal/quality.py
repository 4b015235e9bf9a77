"""The nine quality checks, which compare the built tables with the dry run's figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from seshat_engine.maps import rules
from seshat_engine.record import Record
from seshat_engine.sql import checks
from seshat_engine.sql.blueprint import UNKNOWN_MEMBER, Blueprint
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.lookup_counts import lookup_counts
from seshat_engine.sql.quoting import ident, idents, literal
from seshat_engine.sql.rehearsal.sandbox import DraftFailure, Sandbox
from seshat_engine.sql.transform_tests import cell_text

Layer = Literal["silver", "gold"]
CheckState = Literal["passed", "failed", "blocked", "not_applicable"]

TITLES: dict[Layer, dict[str, str]] = {
    "silver": {
        "duplicate_key": "Duplicate key",
        "required_values": "Required values",
        "cast_parity": "Cast parity",
        "row_parity": "Row parity",
        "unmapped_values": "Unmapped values",
    },
    "gold": {
        "grain": "Grain",
        "calendar_coverage": "Calendar coverage",
        "orphan_keys": "Orphan keys",
        "totals": "Totals",
    },
}
_CHECK_BY_FAILURE = {
    "silver": {"repeated_key": "duplicate_key", "missing_value": "required_values", "misfit": "cast_parity"},
    "gold": {"repeated_key": "grain", "missing_value": "calendar_coverage", "misfit": "grain"},
}
_AGGREGATES_AT_ONCE = 1000  # a query may have 1,664 columns


class Figure(Record):
    label: str
    expected: str | None
    actual: str | None


class Check(Record):
    code: str
    title: str
    layer: Layer
    state: CheckState
    figures: list[Figure] = []
    note: str = ""

    @property
    def is_fault(self) -> bool:
        return self.state in ("failed", "blocked")


@dataclass(frozen=True)
class _Probe:
    code: str
    label: str
    expected: object
    sql: str  # a whole query, or an aggregate if `over` names a table
    over: str | None = None


def run_checks(db: Sandbox, blueprint: Blueprint, layer: Layer) -> list[Check]:
    probes = list(_silver_probes(blueprint) if layer == "silver" else _gold_probes(blueprint))
    found = _run_probes(db, probes)
    results = []
    for code, title in TITLES[layer].items():
        figures = [_figure(probe, found[probe]) for probe in probes if probe.code == code]
        state: CheckState = "passed" if all(figure.expected == figure.actual for figure in figures) else "failed"
        note = ""
        if not figures:
            state, note = "not_applicable", "The map has nothing for this check to look at."
        elif state == "passed" and code != "row_parity" and not blueprint.outcome.silver_rows:
            state, note, figures = "not_applicable", "No row reaches silver, so there is nothing to look at.", []
        results.append(Check(code=code, title=title, layer=layer, state=state, figures=figures, note=note))
    return results


def skipped_checks(layer: Layer, failure: DraftFailure | None = None) -> list[Check]:
    """The checks of a layer whose draft stopped, or was never run."""
    cause = {_CHECK_BY_FAILURE[layer][failure.kind]: failure.message} if failure else {}
    note = f"Not run, because {layer} was not built."
    state: dict[str, CheckState] = dict.fromkeys(cause, "failed")
    return [
        Check(code=code, title=title, layer=layer, state=state.get(code, "blocked"), note=cause.get(code, note))
        for code, title in TITLES[layer].items()
    ]


def _run_probes(db: Sandbox, probes: list[_Probe]) -> dict[_Probe, object]:
    """Runs the probes. All the aggregates over one table share a scan."""
    found = {probe: db.row(probe.sql)[0] for probe in probes if probe.over is None}
    for table in dict.fromkeys(probe.over for probe in probes if probe.over):
        over = [probe for probe in probes if probe.over == table]
        for start in range(0, len(over), _AGGREGATES_AT_ONCE):
            some = over[start : start + _AGGREGATES_AT_ONCE]
            row = db.row(f"SELECT {', '.join(probe.sql for probe in some)} FROM {table} AS built")
            found |= dict(zip(some, row, strict=True))
    return found


def _figure(probe: _Probe, actual: object) -> Figure:
    is_equal = actual == probe.expected  # so that 0 and 0.00 are not reported as different
    return Figure(
        label=probe.label, expected=cell_text(probe.expected), actual=cell_text(probe.expected if is_equal else actual)
    )


def _where(test: str) -> str:
    return f"count(*) FILTER (WHERE {test})"


def _sums(blueprint: Blueprint, code: str, table: str) -> Iterator[_Probe]:
    for measure in blueprint.measures:
        if (total := blueprint.outcome.sums.get(measure)) is not None:
            yield _Probe(code, f"Sum of {measure}", total, f"coalesce(sum({ident(measure)}), 0)", table)


def _silver_probes(blueprint: Blueprint) -> Iterator[_Probe]:
    dialect, outcome, key = SqlDialect(), blueprint.outcome, blueprint.silver.key
    silver, bronze = dialect.table(blueprint.silver), dialect.table(blueprint.bronze)
    yield _Probe(
        "duplicate_key", "Keys that repeat", 0, checks.counted(checks.repeated_keys(blueprint.silver, dialect))
    )
    required = {*key, *([blueprint.plan.fact_date.name] if blueprint.plan.fact_date else [])}
    for name, effect in outcome.columns.items():
        code = "required_values" if name in required else "cast_parity"
        yield _Probe(code, f"NULLs in {name}", effect.nulls, f"count(*) - count({ident(name)})", silver)
    yield from _sums(blueprint, "cast_parity", silver)
    for name, rows in outcome.flags.items():
        yield _Probe("cast_parity", f"Rows where {name} is true", rows, _where(ident(name)), silver)
    yield _Probe("row_parity", "Rows in bronze", outcome.source_rows, "count(*)", bronze)
    yield _Probe("row_parity", "Rows in silver", outcome.silver_rows, "count(*)", silver)
    counts = f"({lookup_counts(blueprint, dialect)})" if outcome.lookups else ""
    for place, lookup in enumerate(outcome.lookups):
        for kind, rows in ("matched", lookup.matched), ("unmatched", lookup.unmatched):
            yield _Probe("row_parity", f"Rows {kind} by lookup {lookup.id}", rows, f"{kind}_{place}", counts)
    for column in blueprint.plan.columns:
        if isinstance(rule := column.rule, rules.Rollup) and rule.unmapped is not None:
            yield from _unmapped(blueprint, column.name, rule, rule.unmapped)


def _unmapped(blueprint: Blueprint, name: str, rule: rules.Rollup, default: str) -> Iterator[_Probe]:
    """Counts the unmapped rows. If a listed value can also give the default, only a lower bound can be checked."""
    silver, rows = SqlDialect().table(blueprint.silver), blueprint.outcome.columns[name].unmapped
    count = _where(f"{ident(name)} = {literal(default)}::{rule.type}")
    sentinel = rule.of.value if isinstance(rule.of, rules.Filled) else None
    if rule.type.kind == "text" and default not in (*dict(rule.table).values(), sentinel):
        yield _Probe("unmapped_values", f"Rows unmapped in {name}", rows, count, silver)
    elif rows:  # "at least 0" could never fail
        yield _Probe(
            "unmapped_values", f"At least {rows:,} rows unmapped in {name}", True, f"{count} >= {rows}", silver
        )


def _gold_probes(blueprint: Blueprint) -> Iterator[_Probe]:
    dialect, outcome, fact, calendar = SqlDialect(), blueprint.outcome, blueprint.fact, blueprint.calendar
    for table in blueprint.dimensions:
        key, members = idents(table.key), outcome.dimensions[table.name].members
        if table.owner and fact:  # it has all of its owner's members, and the dry run counts those in use
            in_use = f"count(DISTINCT nullif({key}, {UNKNOWN_MEMBER}))"
            yield _Probe("grain", f"Members of {table.name} in use", members, in_use, dialect.table(fact))
        else:
            known = _where(f"{key} <> {UNKNOWN_MEMBER}")
            yield _Probe("grain", f"Members of {table.name}", members, known, dialect.table(table))
    if fact is None:
        return
    facts = dialect.table(fact)
    yield _Probe("grain", f"Rows in {fact.name}", outcome.silver_rows, "count(*)", facts)
    for table in blueprint.dimensions:
        unknown, rows = _where(f"{idents(table.key)} = {UNKNOWN_MEMBER}"), outcome.dimensions[table.name].unknown_rows
        yield _Probe(
            "orphan_keys", f"Rows with no key in {table.name}", 0, checks.counted(checks.orphans(fact, table, dialect))
        )
        yield _Probe("orphan_keys", f"Rows with the unknown member of {table.name}", rows, unknown, facts)
    if calendar:
        outside = checks.counted(checks.orphans(fact, calendar, dialect))
        yield _Probe("calendar_coverage", "Rows outside the calendar", 0, outside)
        yield _Probe("calendar_coverage", "Days missing from the calendar", 0, checks.missing_days(calendar, dialect))
        for label, end, day in zip(("First day", "Last day"), ("min", "max"), outcome.date_span or (), strict=False):
            key = f"SELECT {end}({idents(calendar.key)}) FROM {facts}"
            query = f"SELECT max(full_date) FROM {dialect.table(calendar)} WHERE {idents(calendar.key)} = ({key})"
            yield _Probe("calendar_coverage", label, day, query)
    yield from _sums(blueprint, "totals", facts)
