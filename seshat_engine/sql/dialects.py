"""Lets one query serve a migration, a dbt model and a read-only check, which name tables and functions differently."""

import copy
from dataclasses import dataclass
from typing import Self

from seshat_engine.sql.blueprint import WarehouseTable
from seshat_engine.sql.quoting import comment, ident, indented, literal, readable_name

HASH_KEY = "seshat.hash_key"


@dataclass(frozen=True)
class SqlFunction:
    name: str
    purpose: str
    returns: str
    body: str  # an expression, or a block for `call_block`
    parameters: tuple[str, ...] = ("value text",)


_HASHED = SqlFunction(
    "hashed", "HMAC-SHA256 in hex.", "text", "encode(hmac(value, key, 'sha256'), 'hex')", ("value text", "key text")
)
_REFUSE = SqlFunction(
    "refuse",
    "Stops the build. The reason names a column, never a value.",
    "boolean",
    "BEGIN RAISE EXCEPTION USING MESSAGE = reason; END",
    ("reason text",),
)


class SqlDialect:
    """The dialect for migrations. It collects the functions that a query calls, so a draft defines only those."""

    follows_kit_rules = defines_functions = True
    hash_key = f"current_setting('{HASH_KEY}', true)"

    def __init__(self, function_prefix: str = "pg_temp.") -> None:
        self._prefix = function_prefix
        self._called: dict[str, tuple[SqlFunction, str, str]] = {}
        self._stand_ins: dict[WarehouseTable, str] = {}

    @property
    def definitions(self) -> list[str]:
        return [self._definition(*called) for called in self._called.values()]

    def reading(self, table: WarehouseTable, relation: str) -> Self:
        """A copy whose queries read `relation` in place of `table`. The functions that they call are collected here."""
        other = copy.copy(self)
        other._stand_ins = {table: relation}
        return other

    def table(self, table: WarehouseTable) -> str:
        return self._stand_ins.get(table) or self._name_of(table)

    def _name_of(self, table: WarehouseTable) -> str:
        # The kit decides from a table's name whether it needs an unknown member. Quoting stops a wrong guess.
        is_misnamed = table.role == ("dimension" if table.name.startswith("dim_date") else "calendar")
        return f"{ident(table.schema)}." + (f'"{table.name}"' if is_misnamed else ident(table.name))

    def call(self, function: SqlFunction, *arguments: str) -> str:
        return self._call(function, "sql STABLE", f"SELECT {function.body}", arguments)

    def call_block(self, function: SqlFunction, *arguments: str) -> str:
        """Calls a function whose body is a PL/pgSQL block, which no dialect can inline."""
        return self._call(function, "plpgsql", function.body, arguments)

    def hashed(self, value: str) -> str:
        return self.call(_HASHED, value, self.hash_key)

    def refuse(self, reason: str) -> str:
        """A boolean SQL expression that raises an error, and so stops the build."""
        return self.call_block(_REFUSE, literal(reason))

    def _call(self, function: SqlFunction, language: str, body: str, arguments: tuple[str, ...]) -> str:
        self._called[function.name] = function, language, body
        return f"{self._prefix}{function.name}({', '.join(arguments)})"

    def _definition(self, function: SqlFunction, language: str, body: str) -> str:
        name = self._prefix + function.name
        return (
            f"{comment(function.purpose)}\n"
            f"CREATE OR REPLACE FUNCTION {name}({', '.join(function.parameters)}) RETURNS {function.returns} "
            f"LANGUAGE {language} AS $$\n{indented(body)}\n$$;"
        )


class ReadOnlyDialect(SqlDialect):
    """The dialect for read-only sessions, which cannot define functions: calls are inlined, and refusals are NULL."""

    follows_kit_rules = defines_functions = False

    def _name_of(self, table: WarehouseTable) -> str:
        return f"{readable_name(table.schema)}.{readable_name(table.name)}"

    def call(self, function: SqlFunction, *arguments: str) -> str:
        given = zip(arguments, map(str.split, function.parameters), strict=True)
        columns = ", ".join(f"({argument})::{kind} AS {name}" for argument, (name, kind) in given)
        return f"(SELECT {function.body} FROM (SELECT {columns} OFFSET 0) AS given)"

    def refuse(self, reason: str) -> str:
        return "NULL::boolean"
