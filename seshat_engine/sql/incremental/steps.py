"""The statements around a table's query that make its build incremental, for the script and dbt alike.

Before the query, they put the rows that must be worked out again in `chosen_rows`, which the query reads in place of
the whole table. After it, they put the result in place of what those rows gave before.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.plan import SilverColumn
from seshat_engine.maps.types import SilverType
from seshat_engine.sql import bronze, in_place, migrations, silver
from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.incremental.choice import group_columns, is_of_one_row
from seshat_engine.sql.incremental.state import state_prefix
from seshat_engine.sql.quoting import ident, idents, in_code_order, indented, listed, literal, text_array
from seshat_engine.sql.writer import RuleWriter

CHOSEN_ROWS = "pg_temp.chosen_rows"
FULL_BUILD = "seshat.full_build"  # a setting
PROCEDURES = in_place.procedures("last_run", "changes", "patch")

_DIGITS_WITHIN_A_BATCH = {"epoch_seconds": 3, "epoch_milliseconds": 6}


def take_turns(blueprint: Blueprint) -> str:
    """Two first runs have no table to lock. The one that waits must then see what the other did."""
    return (
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;\n"
        f"DO $$ BEGIN PERFORM pg_advisory_xact_lock(hashtextextended('{state_prefix(blueprint)}', 0)); END $$;"
    )


class IncrementalSteps:
    def __init__(self, blueprint: Blueprint, dialect: SqlDialect) -> None:
        self._blueprint, self._dialect = blueprint, dialect
        self._group = group_columns(blueprint)
        self._matches = list(dict.fromkeys(blueprint.matches.values()))
        self._own_dimensions = [table for table in blueprint.dimensions if not table.is_shared]
        self._shared_dimensions = [table for table in blueprint.dimensions if table.is_shared]

    def locks(self, tables: Iterable[WarehouseTable]) -> list[str]:
        """What these tables read must stay as it is between the comparison and the query."""
        blueprint = self._blueprint
        read: list[WarehouseTable] = []
        for table in tables:
            read += blueprint.looked_up.values() if table.role == "silver" else [blueprint.silver]
            read += self._shared_dimensions if table.role == "fact" else ()
        return [f"LOCK {', '.join(dict.fromkeys(map(_name, read)))} IN SHARE MODE;"] if read else []

    def before(self, table: WarehouseTable) -> list[str]:
        if table.role == "silver":
            return self._before_silver()
        blueprint, silver_name = self._blueprint, f"'{_name(self._blueprint.silver)}'"
        own, shared = (self._own_dimensions, self._shared_dimensions) if table.role == "fact" else ([], [])
        statements = [self._open(table, [blueprint.silver, *own])]
        for place, dimension in enumerate(shared, len(self._matches) + 1):
            key = {one.name: one.rule.type for one in blueprint.dimensions[dimension].key}
            key_hash = literal(_match_hash((ident(name), kind) for name, kind in key.items()))
            columns = literal(idents([*dimension.key, *key]))
            statements += [
                _call("compare_other", f"{place}, '{_name(dimension)}'", key_hash, columns),
                _call("note_shared_members", f"{place}, {silver_name}", key_hash, self._scope(table)),
            ]
        return [*statements, _call("choose_silver_rows", silver_name, self._scope(table))]

    def after(self, table: WarehouseTable) -> list[str]:
        blueprint, statements = self._blueprint, [_call("find_old_rows", self._scope(table))]
        if table.role == "silver":
            if not {one.name for one in self._group} <= set(table.key):
                statements.append(_call("check_other_groups", text_array(table.key)))
            statements += self._renumber()
            statements += map(self._note_members, self._own_dimensions)
            if fact := blueprint.fact:
                statements.append(_call("note_facts", f"'{_name(fact)}'", self._scope(fact)))
        return [*statements, in_place.refill(blueprint, table, procedure="patch"), _call("close_build")]

    def _before_silver(self) -> list[str]:
        blueprint = self._blueprint
        source = bronze.catalog_name(blueprint)
        inputs = [f"pg_temp.shape_of({source})", *([SqlDialect.hash_key] if blueprint.hashed else [])]
        statements = [self._open(blueprint.silver, [], f"concat({', '.join(inputs)})")]
        if repeats := silver.repeated_matches(blueprint, self._dialect):  # the query tests this only if it has rows
            branches = indented("\n".join([*repeats, "ELSE true"]))
            statements.append(f"DO $$ BEGIN PERFORM CASE\n{branches}\nEND; END $$;")
        for place, match in enumerate(self._matches, 1):
            other = blueprint.looked_up[match.table]
            key_hash = _match_hash((ident(theirs), ours.type) for ours, theirs in self._pairs(match))
            statements.append(
                _call("compare_other", f"{place}, '{_name(other)}'", literal(key_hash), literal(idents(other.columns)))
            )
        return [
            *statements,
            _call("open_source", source, literal(self._batch)),
            f"CREATE OR REPLACE TEMPORARY VIEW vw_hashes AS\n{self._hashes_query(self._dialect)};",
            _call("choose_source_rows"),
        ]

    def _open(self, table: WarehouseTable, made_from: list[WarehouseTable], *inputs: str) -> str:
        names = f"'{_name(table)}', '{state_prefix(self._blueprint)}'"
        others = ", ".join(f"'{_name(one)}'" for one in made_from)
        earlier = f"string_to_array(concat_ws(' ', {others}), ' ')" if others else "'{}'"
        return _call("open_build", names, f"'{self._drafts}'", earlier, *inputs)

    def _renumber(self) -> list[str]:
        plan, table = self._blueprint.plan, self._blueprint.silver
        numbers = [one.name for one in plan.numberings if one.kind == "surrogate"]
        # An occurrence number sorts last, wherever the key has it.
        key = dict.fromkeys([*(one.name for one in plan.key or ()), *table.key])
        sorting = ", ".join(in_code_order(ident(name), table.columns[name]) for name in key)
        return [_call("renumber", text_array(numbers), text_array(key), literal(sorting))] if numbers else []

    def _note_members(self, table: WarehouseTable) -> str:
        planned, day = self._blueprint.dimensions[table], self._blueprint.plan.fact_date
        lists = planned.key, planned.others, [day] if day and planned.remedy == "latest" else []
        return _call("note_members", f"'{_name(table)}'", *(text_array(one.name for one in some) for some in lists))

    def _scope(self, table: WarehouseTable) -> str:
        """As a literal, the hash by which rows of this table, and those of silver behind them, are chosen."""
        if table.role == "fact":
            return literal(_hash(map(ident, table.key)))
        columns = self._blueprint.dimensions[table].key if table.role == "dimension" else self._group
        return literal(_hash(ident(one.name) for one in columns))

    def _pairs(self, match: rules.Match) -> list[tuple[rules.Rule, str]]:
        """What a lookup matches on, as far as a row of bronze says. With fewer columns, more rows are read again."""
        pairs = zip(match.ours, match.theirs, strict=True)
        return [(ours, theirs) for ours, theirs in pairs if is_of_one_row(self._blueprint, ours)]

    def _hashes_query(self, dialect: SqlDialect) -> str:
        """For each row of `chosen_rows`, whether a filter drops it or not: its batch, itself, its group and matches."""
        blueprint = self._blueprint
        whole_rows = replace(blueprint, source_map=blueprint.source_map.model_copy(update={"unpivot": None}))
        writer = RuleWriter(whole_rows, dialect.reading(blueprint.bronze, CHOSEN_ROWS))

        def in_silver(column: SilverColumn) -> str:
            return f"({silver.column_value(column, writer)})::{column.rule.type}"

        matches = [
            _match_hash((writer.value(ours), ours.type) for ours, _ in self._pairs(one)) for one in self._matches
        ]
        # The kit takes whatever is between square brackets for a name.
        as_array = f"string_to_array(concat_ws(' ',\n{listed(matches)}\n), ' ')" if matches else "NULL"
        columns = [
            "source._seshat_batch AS batch",
            "source._seshat_hash AS row_hash",
            f"{_hash(map(in_silver, self._group))} AS group_hash",
            f"CAST({as_array} AS bigint ARRAY) AS match_hashes",
        ]
        return f"SELECT\n{listed(columns)}\nFROM {writer.relations()}"

    @cached_property
    def _batch(self) -> str:
        """A time is cut at its first colon, which leaves the hour in any format, and needs no cast."""
        column = self._blueprint.profile.by_name[self._blueprint.options.incremental_by]
        text = f"{ident(self._blueprint.landed[column.name])}::text"
        if digits := _DIGITS_WITHIN_A_BATCH.get(column.date_format or ""):
            return f"left(split_part({text}, '.', 1), -{digits})"
        return f"split_part({text}, '{'.' if column.date_format == 'excel_serial' else ':'}', 1)"

    @cached_property
    def _drafts(self) -> str:
        """Changes with any SQL that decides a row or a hash. It is the same for the script and for dbt."""
        blueprint = self._blueprint
        full_build = [migrations.silver(blueprint), migrations.gold(blueprint)]
        return fingerprint([*full_build, PROCEDURES, self._batch, self._hashes_query(SqlDialect())])[:32]


def _name(table: WarehouseTable) -> str:
    return SqlDialect().table(table)


def _call(procedure: str, *arguments: str) -> str:
    one_line = f"CALL pg_temp.{procedure}({', '.join(arguments)});"
    return one_line if len(one_line) <= 116 else f"CALL pg_temp.{procedure}(\n{listed(arguments)});"


def _hash(values: Iterable[str]) -> str:
    """Equal values have equal hashes. Others that share one are only worked out again together."""
    return f"hash_record_extended(ROW({', '.join(values)}), 0)"


def _match_hash(values: Iterable[tuple[str, SilverType]]) -> str:
    """Another table may hold the same number in another type."""
    return _hash(f"({sql})::{'numeric' if kind.is_number else kind}" for sql, kind in values)
