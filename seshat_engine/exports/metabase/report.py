"""The one wide table that metrics read. A Metabase measure or segment can join nothing, so it cannot use the star."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from seshat_engine.exports.metabase.entities import EntityFactory
from seshat_engine.maps.plan import PlannedDimension, SilverColumn
from seshat_engine.maps.types import MAX_NAME_BYTES, Constant
from seshat_engine.metrics.definitions import Clause, MeasureTerm
from seshat_engine.metrics.fields import Fields
from seshat_engine.sql import star
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dates import at_zone
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import ident, indented, listed

Mbql = list[Any]

_BASE_TYPES = {
    "text": "Text",
    "smallint": "Integer",
    "integer": "Integer",
    "bigint": "BigInteger",
    "numeric": "Decimal",
    "boolean": "Boolean",
    "date": "Date",
    "time": "Time",
}
_COMPARISONS = {"at_least": ">=", "at_most": "<=", "above": ">", "below": "<"}
_AGGREGATIONS = {"sum": "sum", "count_distinct": "distinct", "average": "avg", "min": "min", "max": "max"}


@dataclass(frozen=True)
class ReportTable:
    factory: EntityFactory
    blueprint: Blueprint
    fields: Fields

    @cached_property
    def table(self) -> WarehouseTable:
        silver = self.blueprint.silver
        schema = silver.schema.replace("silver", "gold", 1)
        columns = {name: field.type for name, field in self.fields.by_name.items()}
        return WarehouseTable("fact", schema, f"rpt_{silver.name}"[:MAX_NAME_BYTES], silver.grain, silver.key, columns)

    @property
    def source(self) -> list[str]:
        return [self.factory.database, self.table.schema, self.table.name]

    def sql(self, dialect: SqlDialect) -> str:
        """Selects silver's rows, with attributes taken from their dimensions and timestamps cut to dates."""
        owners: dict[str, str] = {}
        joins = []
        for table, dimension in self.blueprint.dimensions.items():
            # Of a dimension that a lookup shares, the key too: a row with no match has none.
            attributes = (*dimension.key[0 if table.owner else 1 :], *dimension.others)
            if borrowed := [one.name for one in attributes if one.name in self._columns]:
                owners |= dict.fromkeys(borrowed, table.name)
                joins.append(self._join(table, dimension, dialect))
        columns = (
            f"{self._value(one, owners.get(name, 'cleaned'))} AS {ident(name)}" for name, one in self._columns.items()
        )
        return "\n".join(
            [f"SELECT\n{listed(columns)}", f"FROM {dialect.table(self.blueprint.silver)} AS cleaned", *joins]
        )

    def field(self, column: str, unit: str | None = None) -> Mbql:
        options = {"base-type": f"type/{_BASE_TYPES[self.fields[column].type.kind]}"}
        return ["field", options | ({"temporal-unit": unit} if unit else {}), [*self.source, column]]

    def test(self, clause: Clause) -> Mbql:
        column, field = clause.column, self.field(clause.column)
        values = [_plain(self.fields[column].constant(value)) for value in clause.values]
        if clause.test == "is":
            return ["=", {}, field, *values]
        if clause.test == "is_not":
            return _combine("or", [["is-null", {}, field], ["!=", {}, field, *values]])
        if clause.test == "unknown":
            return _combine("or", [["is-null", {}, field], *self._sentinel_tests("=", column)])
        known: Mbql = (
            ["not-null", {}, field] if clause.test == "known" else [_COMPARISONS[clause.test], {}, field, *values]
        )
        return _combine("and", [known, *self._sentinel_tests("!=", column)])

    def aggregation(self, term: MeasureTerm, tests: list[Mbql]) -> Mbql:
        """The term as MBQL. `tests` are its own filter, which a Metabase measure must hold in its aggregation."""
        if term.column is None or term.aggregation == "count":
            known = [self.test(Clause(column=term.column, test="known"))] if term.column else []
            found: Mbql = ["count-where", {}, _combine("and", tests + known)] if tests or known else ["count", {}]
        else:
            value = self.field(term.column)
            tests = tests + (self._sentinel_tests("!=", term.column) if term.aggregation != "sum" else [])
            operator = _AGGREGATIONS[term.aggregation]
            if tests and operator in ("sum", "distinct"):
                found = [f"{operator}-where", {}, value, _combine("and", tests)]
            else:
                found = [operator, {}, ["case", {}, [[_combine("and", tests), value]]] if tests else value]
        return ["*", {}, -1, found] if term.flip_sign else found

    @cached_property
    def _columns(self) -> dict[str, SilverColumn]:
        return {one.name: one for one in self.blueprint.plan.columns if one.name in self.fields.by_name}

    def _join(self, table: WarehouseTable, dimension: PlannedDimension, dialect: SqlDialect) -> str:
        if table.owner:
            return star.member_join(self.blueprint, table, dialect, "cleaned")
        # Metrics are worked out from this table's rows alone, even where the checkpoint left the dimension to another.
        own = f"(\n{indented(star.members_query(self.blueprint, table, dialect))}\n)"
        first, *others = (ident(column.name) for column in dimension.key)
        tests = [f"{table.name}.{first} = cleaned.{first}"]
        tests += [f"{table.name}.{other} IS NOT DISTINCT FROM cleaned.{other}" for other in others]
        return f"LEFT JOIN {own if table.is_shared else dialect.table(table)} AS {table.name} ON {' AND '.join(tests)}"

    def _value(self, column: SilverColumn, owner: str) -> str:
        value, kind = f"{owner}.{ident(column.name)}", column.rule.type.kind
        if kind == "timestamptz":
            written = next(one for one in self.blueprint.source_map.silver_columns if one.silver_name == column.name)
            value = f"({at_zone(value, written.time_zone or 'UTC')})"
        return f"{value}::date" if kind.startswith("timestamp") else value

    def _sentinel_tests(self, operator: str, column: str) -> list[Mbql]:
        field = self.fields[column]
        if field.sentinel is None:
            return []
        sentinel = _plain(field.sentinel)
        return [[operator, {}, self.field(column), str(sentinel)[:10] if field.type.has_day else sentinel]]


def _combine(operator: str, tests: list[Mbql]) -> Mbql:
    return [operator, {}, *tests] if tests[1:] else tests[0]


def _plain(value: Constant) -> str | bool | int | float:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return value if isinstance(value, str | bool) else value.isoformat()
