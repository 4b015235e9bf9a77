"""Statements that deploy a table without dropping it, for the migrations and dbt alike.

A table's query fills the temporary table `new_rows`. The procedures in `procedures/` then bring the real one in line.
"""

from collections.abc import Sequence
from importlib.resources import files

from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.ownership import joint_comment, origin_comment, refuse_hidden_rows
from seshat_engine.sql.quoting import ident, idents, indented, literal, literals, text_array

NEW_ROWS = "pg_temp.new_rows"
# The kit warns of a CREATE that has no IF NOT EXISTS.
CREATE_NEW_ROWS = "CREATE TEMPORARY TABLE IF NOT EXISTS new_rows"
QUIET = "SET LOCAL client_min_messages = warning;"  # or each IF NOT EXISTS reports what it found
RESTORE_ROW_SECURITY = "CALL pg_temp.restore_forced_row_security();"


def procedures(*names: str) -> str:
    """Their parameters say `text ARRAY`, because the kit takes `text[]` for a badly spelled name."""
    folder = files(__package__).joinpath("procedures")
    return "\n".join(folder.joinpath(f"{name}.sql").read_text(encoding="utf-8") for name in names).strip()


PROCEDURES = procedures("reshape", "refill", "row_security")


def create_schema(schema: str) -> str:
    """CREATE SCHEMA IF NOT EXISTS asks for the right to make schemas even when this one is there."""
    name = ident(schema)
    return f"DO $$ BEGIN IF to_regnamespace('{name}') IS NULL THEN CREATE SCHEMA {name}; END IF; END $$;"


def opening(blueprint: Blueprint, tables: Sequence[WarehouseTable]) -> list[str]:
    """The statements that let a build of these tables, all of one layer, see every row of them and of their source.

    `RESTORE_ROW_SECURITY` must follow the build.
    """
    roles = {table.role for table in tables}
    if roles & {"bronze", "silver"}:
        sources = [blueprint.bronze] if blueprint.is_upload else []
        sources += blueprint.looked_up.values() if "silver" in roles else ()
    else:
        sources = [blueprint.silver, *(blueprint.gold if "fact" in roles else ())]
    names = " ".join(dict.fromkeys(SqlDialect().table(table) for table in (*sources, *tables)))
    statements = [
        "SET CONSTRAINTS ALL IMMEDIATE;",  # a table cannot be altered while a check on it is still to come
        f"CALL pg_temp.lift_forced_row_security('{names}');",
    ]
    if "silver" in roles:  # it may be meant, so it does not stop the build
        warning = "RAISE WARNING 'Row security may hide rows of the source from this role, and so from silver.';"
        parts = literals([blueprint.bronze.schema, blueprint.bronze.name], in_body=True)
        source = f"to_regclass(format('%I.%I', {parts}))"
        statements.append(f"DO $$ BEGIN IF row_security_active({source}) THEN\n    {warning}\nEND IF; END $$;")
        statements += map(refuse_hidden_rows, blueprint.looked_up.values())
    elif (
        "bronze" not in roles
    ):  # a policy on another role's table then stops the build, and does not hide members from it
        statements.append("SET LOCAL row_security = off;")
    return statements


def required_columns(blueprint: Blueprint, table: WarehouseTable) -> tuple[str, ...]:
    """The columns outside the key that are never NULL."""
    return blueprint.calendar.key if table.role == "fact" and blueprint.calendar else ()


def refill(blueprint: Blueprint, table: WarehouseTable, *, procedure: str = "refill") -> str:
    """Moves `new_rows` into the table. A calendar that another map builds only gains the days that it lacks."""
    target = SqlDialect().table(table)
    if table.is_shared:
        return (
            f"INSERT INTO {target} ({idents(table.columns)})\nTABLE {NEW_ROWS}\n"
            f"ON CONFLICT ({idents(table.key)}) DO NOTHING;\nDROP TABLE IF EXISTS {NEW_ROWS};"
        )
    names = [f"key => {text_array(table.key)}"]
    if required := required_columns(blueprint, table):
        names.append(f"required => {text_array(required)}")
    origin = joint_comment(blueprint, table) if table.is_joint else literal(origin_comment(blueprint))
    details = indented(f"{origin},\n{', '.join(names)}")
    return f"CALL pg_temp.{procedure}('{target}',\n{details});"
