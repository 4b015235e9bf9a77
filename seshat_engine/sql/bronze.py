"""Reading bronze as the snapshot read it: every column as text."""

from functools import cached_property

from seshat_engine.maps.naming import unique_name
from seshat_engine.maps.rules import Cleaned, TextTest
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.cleaning import trimmed
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import case, ident, indented, is_plain, listed, literal, literals, readable_name
from seshat_engine.sql.steps import Steps

# Types whose JSON form is the same as their text form.
_SAME_IN_JSON = ("text", "character varying", "smallint", "integer", "bigint", "numeric", "boolean", "date", "uuid")
LOADER_COLUMN = "^_+[a-z]"
_SETTINGS = {
    "DateStyle = 'ISO, YMD'": ("date", "timestamp", "ARRAY", "USER"),
    "TimeZone = 'UTC'": ("timestamp with", "ARRAY", "USER"),
    "IntervalStyle = 'iso_8601'": ("interval",),
    "extra_float_digits = 3": ("real", "double"),
    "bytea_output = 'hex'": ("bytea",),
}


def settings(blueprint: Blueprint) -> list[str]:
    """The SET statements that fix how this table's columns are read as text."""
    landed = [column.landed_type for column in blueprint.profile.columns]
    needed = [setting for setting, kinds in _SETTINGS.items() if any(kind.startswith(kinds) for kind in landed)]
    return [f"SET LOCAL {setting}" for setting in (*needed, "jit = off")]


def catalog_name(blueprint: Blueprint) -> str:
    """Bronze's name as a literal for `to_regclass`."""
    names = blueprint.bronze.schema, blueprint.bronze.name
    return literal(".".join('"{}"'.format(name.replace('"', '""')) for name in names))


class BronzeReader:
    def __init__(self, blueprint: Blueprint, dialect: SqlDialect) -> None:
        self._blueprint, self._dialect = blueprint, dialect
        self._name = ident if dialect.follows_kit_rules else readable_name
        self._copy = unique_name("copy_number", {*blueprint.bronze.columns, *blueprint.mapped.values()})
        self._may_use_json = dialect.follows_kit_rules and all(one.readable for one in blueprint.profile.columns)
        self._counts_copies = False
        self._fields: list[str] = []
        self._windows: list[tuple[dict[str, str], Steps]] = []  # the columns by name, and the steps that they read
        self.windows: dict[object, dict[str, str]] = {}  # by rule, the SQL that reads each of its columns

    def column(self, source: str) -> str:
        if source not in self._blueprint.landed:  # the unpivot made it, as text
            return f"source.{self._name(self._blueprint.mapped[source])}"
        return self._landed(source, self._may_use_json, source in self._read_as_text)

    def _landed(self, source: str, may_use_json: bool, is_read_as_text: bool) -> str:
        landed, kind = self._blueprint.landed[source], self._blueprint.profile.by_name[source].landed_type
        if may_use_json and not is_plain(landed) and kind in _SAME_IN_JSON:
            self._fields.append(landed)
            value = f"landed.fields ->> {literal(landed)}"
        else:
            value = f"source.{self._name(landed)}" + ("" if kind == "text" else "::text")
        if kind == "money":
            return f"{value.removesuffix('::text')}::numeric::text"
        if kind in ("real", "double precision"):
            return case([("'-0'", "'0'")], value, of=value)
        if kind == "numeric" and is_read_as_text:
            return case([(self._has_free_scale(landed), f"trim_scale(({value})::numeric)::text")], value)
        return value

    def copy_number(self) -> str:
        """1 for the first of the rows that are equal in every column."""
        self._counts_copies = True
        return f"source.{self._copy}"

    def add_window(self, rule: object, name: str, columns: dict[str, str], steps: Steps) -> None:
        """Gives every row more columns, which look at other rows. Later windows may read them."""
        taken = {*self._blueprint.bronze.columns, self._copy, *(one for named, _ in self._windows for one in named)}
        names = {ending: unique_name(f"_{name[:40]}_{ending}", taken) for ending in columns}
        self._windows.append(({names[ending]: sql for ending, sql in columns.items()}, steps))
        self.windows[rule] = {ending: f"source.{ident(one)}" for ending, one in names.items()}

    def lacks_a_column(self) -> str | None:
        """A SQL test for a vanished column. JSON gives NULL for one, which must not pass for a blank."""
        present = "\n    AND ".join(f"landed.fields ? {literal(field)}" for field in dict.fromkeys(self._fields))
        return f"NOT ({present})" if present else None

    def has_a_new_column(self) -> str | None:
        """A SQL test for a column that may be one more to unpivot. A name such as `_loaded_at` is a loader's."""
        if self._blueprint.source_map.unpivot is None:
            return None
        bronze = self._blueprint.bronze
        return (
            f"EXISTS (\n    SELECT FROM pg_attribute\n    WHERE attrelid = to_regclass({catalog_name(self._blueprint)})"
            f" AND attnum > 0 AND NOT attisdropped\n        AND attname !~ {literal(LOADER_COLUMN)}"
            f" AND attname::text NOT IN ({literals(bronze.columns)})\n)"
        )

    def _rows(self) -> str:
        """The rows that the rules read."""
        blueprint, table = self._blueprint, self._dialect.table(self._blueprint.bronze)
        if (unpivot := blueprint.source_map.unpivot) is None:
            return table
        is_text = unpivot.value_to in self._read_as_text or self._counts_copies
        cells = listed(f"({literal(name)}, {self._landed(name, False, is_text)})" for name in unpivot.columns)
        name, value = (self._name(blueprint.mapped[made]) for made in unpivot.makes)
        staying = [f"source.{self._name(blueprint.landed[one])}" for one in self._readable if one in blueprint.landed]
        query = (
            "-- Each cell that is not blank becomes a row.\n"
            f"SELECT {', '.join([*staying, f'cell.{name}', f'cell.{value}'])}\n"
            f"FROM {table} AS source,\nLATERAL (VALUES\n{cells}\n) AS cell ({name}, {value})\n"
            f"WHERE {trimmed(self._dialect, f'cell.{value}')} IS NOT NULL\nOFFSET 0"
        )
        return f"(\n{indented(query)}\n)"

    @property
    def _readable(self) -> list[str]:
        unreadable = {column.name for column in self._blueprint.profile.columns if not column.readable}
        return [name for name in self._blueprint.mapped if name not in unreadable]

    def relations(self) -> list[str]:
        table, columns = self._rows(), self._blueprint.mapped
        # A window reads `source.*`.
        if self._counts_copies or (self._windows and len(self._readable) < len(columns)):
            readable = [f"source.{self._name(columns[name])}" for name in self._readable]
            row = "source.*" if len(readable) == len(columns) else ", ".join(readable)
            copy = f"row_number() OVER (PARTITION BY ROW({row})::text COLLATE ucs_basic) AS {self._copy}"
            query = f"SELECT {row}, {copy}\nFROM {table} AS source"
            table = f"(\n{indented(query)}\n)"
        as_json = ["LATERAL (SELECT to_jsonb(source.*) AS fields OFFSET 0) AS landed"] if self._fields else []
        for added, steps in self._windows:
            selected = listed(["source.*", *(f"{sql} AS {ident(name)}" for name, sql in added.items())])
            query = "SELECT\n{}\nFROM {}".format(selected, steps.after([f"{table} AS source", *as_json]))
            table = f"(\n{indented(query)}\n)"
        return [f"{table} AS source", *as_json]

    @cached_property
    def _read_as_text(self) -> set[str]:
        """The source columns that some rule reads as text, so that 1.50 differs from 1.5."""
        plan = self._blueprint.plan
        cleaned = (part for part in plan.walk() if isinstance(part, Cleaned))
        as_text = {one.text.source for one in cleaned if not one.type.is_number or one.null_tokens or one.remaps}
        return as_text | {
            one.source for one in plan.conditions if isinstance(one, TextTest) and one.source and one.values
        }

    def _has_free_scale(self, landed: str) -> str:
        bronze = self._blueprint.bronze
        place = f"({literal(bronze.schema)}, {literal(bronze.name)}, {literal(landed)}, 'numeric')"
        return (
            "EXISTS (\n    SELECT FROM information_schema.columns\n"
            f"    WHERE (table_schema, table_name, column_name, data_type) = {place} AND numeric_scale IS NULL\n)"
        )
