"""One query serves a migration, a dbt model and a read-only check. They differ in how they name things."""

from dataclasses import dataclass

from seshat_engine.sql.blueprint import WarehouseTable
from seshat_engine.sql.quoting import comment, indented, name, readable_name, text


@dataclass(frozen=True)
class Function:
    name: str
    purpose: str
    returns: str
    body: str  # an expression
    parameters: tuple[str, ...] = ("value text",)


class SqlDialect:
    """For migrations. It collects the functions that a query calls, so that a draft defines no others."""

    follows_kit_rules = True

    def __init__(self, function_schema: str = "pg_temp") -> None:
        self._schema = function_schema
        self._definitions: dict[str, str] = {}

    @property
    def definitions(self) -> list[str]:
        return list(self._definitions.values())

    def table(self, table: WarehouseTable) -> str:
        # The kit asks for an unknown member by a table's name alone. Quotes keep it from misjudging one.
        is_misnamed = table.role == ("dimension" if table.name.startswith("dim_date") else "calendar")
        return f"{name(table.schema)}." + (f'"{table.name}"' if is_misnamed else name(table.name))

    def call(self, function: Function, *arguments: str) -> str:
        signature = f"{self._schema}.{function.name}({', '.join(function.parameters)})"
        self._definitions[function.name] = (
            f"{comment(function.purpose)}\n"
            f"CREATE OR REPLACE FUNCTION {signature} RETURNS {function.returns} LANGUAGE sql STABLE AS $$\n"
            f"{indented(f'SELECT {function.body}')}\n$$;"
        )
        return f"{self._schema}.{function.name}({', '.join(arguments)})"

    def refuse(self, reason: str) -> str:
        """A boolean that stops the build instead of giving a value."""
        self._definitions["refuse"] = (
            "-- Stops the build. The reason names a column, never a value.\n"
            f"CREATE OR REPLACE FUNCTION {self._schema}.refuse(reason text) RETURNS boolean LANGUAGE plpgsql AS $$\n"
            "    BEGIN RAISE EXCEPTION USING MESSAGE = reason; END\n$$;"
        )
        return f"{self._schema}.refuse({text(reason)})"


class ReadOnly(SqlDialect):
    """A read-only session cannot define a function, so each call is written out, and a refusal is NULL."""

    follows_kit_rules = False

    def table(self, table: WarehouseTable) -> str:
        return f"{readable_name(table.schema)}.{readable_name(table.name)}"

    def call(self, function: Function, *arguments: str) -> str:
        given = zip(arguments, map(str.split, function.parameters), strict=True)
        columns = ", ".join(f"({argument})::{kind} AS {word}" for argument, (word, kind) in given)
        return f"(SELECT {function.body} FROM (SELECT {columns} OFFSET 0) AS given)"

    def refuse(self, reason: str) -> str:
        return "NULL::boolean"
