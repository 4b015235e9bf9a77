"""Lets one query serve a migration, a dbt model and a read-only check, which name tables and functions differently."""

from dataclasses import dataclass

from seshat_engine.sql.blueprint import WarehouseTable
from seshat_engine.sql.quoting import comment, ident, indented, literal, readable_name


@dataclass(frozen=True)
class SqlFunction:
    name: str
    purpose: str
    returns: str
    body: str  # an expression
    parameters: tuple[str, ...] = ("value text",)


class SqlDialect:
    """The dialect for migrations. It collects the functions that a query calls, so a draft defines only those."""

    follows_kit_rules = True

    def __init__(self, function_schema: str = "pg_temp") -> None:
        self._schema = function_schema
        self._definitions: dict[str, str] = {}

    @property
    def definitions(self) -> list[str]:
        return list(self._definitions.values())

    def table(self, table: WarehouseTable) -> str:
        # The kit decides from a table's name whether it needs an unknown member. Quoting stops a wrong guess.
        is_misnamed = table.role == ("dimension" if table.name.startswith("dim_date") else "calendar")
        return f"{ident(table.schema)}." + (f'"{table.name}"' if is_misnamed else ident(table.name))

    def call(self, function: SqlFunction, *arguments: str) -> str:
        signature = f"{self._schema}.{function.name}({', '.join(function.parameters)})"
        self._definitions[function.name] = (
            f"{comment(function.purpose)}\n"
            f"CREATE OR REPLACE FUNCTION {signature} RETURNS {function.returns} LANGUAGE sql STABLE AS $$\n"
            f"{indented(f'SELECT {function.body}')}\n$$;"
        )
        return f"{self._schema}.{function.name}({', '.join(arguments)})"

    def refuse(self, reason: str) -> str:
        """A boolean SQL expression that raises an error, and so stops the build."""
        self._definitions["refuse"] = (
            "-- Stops the build. The reason names a column, never a value.\n"
            f"CREATE OR REPLACE FUNCTION {self._schema}.refuse(reason text) RETURNS boolean LANGUAGE plpgsql AS $$\n"
            "    BEGIN RAISE EXCEPTION USING MESSAGE = reason; END\n$$;"
        )
        return f"{self._schema}.refuse({literal(reason)})"


class ReadOnlyDialect(SqlDialect):
    """The dialect for read-only sessions, which cannot define functions: calls are inlined, and refusals are NULL."""

    follows_kit_rules = False

    def table(self, table: WarehouseTable) -> str:
        return f"{readable_name(table.schema)}.{readable_name(table.name)}"

    def call(self, function: SqlFunction, *arguments: str) -> str:
        given = zip(arguments, map(str.split, function.parameters), strict=True)
        columns = ", ".join(f"({argument})::{kind} AS {name}" for argument, (name, kind) in given)
        return f"(SELECT {function.body} FROM (SELECT {columns} OFFSET 0) AS given)"

    def refuse(self, reason: str) -> str:
        return "NULL::boolean"
