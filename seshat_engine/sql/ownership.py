"""Tells a map's own tables from other people's, and keeps a build off those unless someone chose otherwise."""

import re
from collections.abc import Sequence

from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.quoting import comment, ident, indented, listed, literal, literals

MARK = "Built by Seshat Web from the map"
_BUILT_FROM = re.compile(rf"{MARK} (\w+), digest ([0-9a-f]{{64}})")


def origin_comment(blueprint: Blueprint) -> str:
    """A built table's comment. Deployed tables carry this wording, so it must not change."""
    return f"{MARK} {blueprint.table_id}, digest {blueprint.digest}"


def built_from(table_comment: str | None) -> tuple[str, str] | None:
    found = _BUILT_FROM.match(table_comment or "")
    return (found[1], found[2]) if found else None


def claim_names(blueprint: Blueprint, tables: Sequence[WarehouseTable]) -> list[str]:
    """The statements that run before any of `tables` is written. They stop the build, or leave the names free."""
    options = blueprint.options
    given_up = [table for table in tables if table.label in options.replaces]
    if options.collision == "supersede":
        takings = [_move_aside(blueprint, table) for table in given_up]
    else:  # the fact goes first, because its foreign keys hold on to the dimensions' keys
        takings = [_take_over(table) for table in reversed(given_up) if "" in options.replaces[table.label]]
    return [_guard(blueprint, tables), *takings] if tables else []


def keep_row_security(blueprint: Blueprint) -> str:
    """A renamed table is a new one. It would start without the old one's policies, and open to default privileges."""
    tables = [table for table in blueprint.gold if not table.is_shared]
    names = ", ".join(f"to_regclass('{SqlDialect().table(table)}')" for table in tables)
    query = f"""\
SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
WHERE relrowsecurity AND relnamespace::regnamespace::text ~ '^gold(_|$)'
    AND starts_with(obj_description(oid, 'pg_class'), '{MARK} {blueprint.table_id},')
    AND array_position(built, oid::regclass) IS NULL AND array_position(built, NULL) IS NOT NULL"""
    refusal = (
        "RAISE EXCEPTION 'Nothing was changed, because % has row security, which the new tables of this map would "
        "lack.', earlier\n    USING HINT = 'If the map renames it, give it that name with ALTER TABLE. Otherwise "
        "drop it.';"
    )
    body = f"IF earlier IS NOT NULL THEN\n{indented(refusal)}\nEND IF;"
    declared = f"built regclass[] := ARRAY[{names}]::regclass[];\nearlier text := (\n{indented(query)});"
    return f"DO $$ DECLARE\n{indented(declared)}\nBEGIN\n{indented(body)}\nEND $$;"


def require_silver(blueprint: Blueprint) -> str:
    """Stops gold if silver is another approval's, and keeps silver as it is until gold is done."""
    target = SqlDialect().table(blueprint.silver)
    is_other = f"obj_description(to_regclass('{target}'), 'pg_class') ~ ', digest (?!{blueprint.digest})'"
    check = _stop_if(
        f"to_regclass('{target}') IS NULL\nOR {is_other}",
        f"{blueprint.silver.label} was not built from this approval",
        "Run the silver migration first, and mend whatever stops it.",
    )
    return f"{check}\nLOCK {target} IN SHARE MODE;"


def keep_approval(blueprint: Blueprint) -> str:
    """A script that a scheduler runs must neither deploy a new approval nor bring back an old one."""
    target = SqlDialect().table(blueprint.silver)
    is_other = f"'^{MARK} {blueprint.table_id}, digest (?!{blueprint.digest})'"
    check = _stop_if(
        f"obj_description(to_regclass('{target}'), 'pg_class')\n~ {is_other}",
        f"{blueprint.silver.label} was built from another approval",
        "Deploy the newest migrations, and run the incremental build that was exported with them.",
    )
    return f"LOCK {target} IN SHARE ROW EXCLUSIVE MODE;\n{check}"


def require_looked_up(blueprint: Blueprint) -> list[str]:
    return [_require_built(table) for table in blueprint.looked_up.values()]


def require_shared(blueprint: Blueprint) -> list[str]:
    return [
        _require_built(table)
        if table.owner
        else _stop_if(
            f"to_regclass('{SqlDialect().table(table)}') IS NULL",
            f"{table.label} is missing, which another map builds",
            "Export the SQL drafts of that map too, and deploy them first.",
        )
        for table in blueprint.gold
        if table.is_shared
    ]


def refuse_hidden_rows(table: WarehouseTable) -> str:
    """For a table that is looked up, where a hidden row would pass for a missing one."""
    return _stop_if(
        f"row_security_active('{SqlDialect().table(table)}')",
        f"row security may hide rows of {table.label} from this role",
        "Deploy as the role that owns that table.",
    )


def joint_comment(blueprint: Blueprint, calendar: WarehouseTable) -> str:
    """SQL for a joint calendar's comment. It stays that of the map which made it, whose own drafts may look for it."""
    found = f"obj_description(to_regclass('{SqlDialect().table(calendar)}'), 'pg_class')"
    another = literal(f"^{MARK} (?!{blueprint.table_id},)\\w+, digest \\w+")
    return f"coalesce(substring({found}\n    FROM {another}),\n    {literal(origin_comment(blueprint))})"


def _require_built(table: WarehouseTable) -> str:
    """A namesake that someone else made must not be taken for it."""
    name = f"'{SqlDialect().table(table)}'"
    return _stop_if(
        f"{_builder_of(name)} <> '{table.owner}'",
        f"{table.label} has not been built from the map of {table.owner}",
        f"Deploy the drafts of {table.owner} first.",
    )


def _stop_if(test: str, cause: str, remedy: str) -> str:
    refusal = f"RAISE EXCEPTION 'Nothing was changed, because {cause}.'\n    USING HINT = '{remedy}';"
    body = f"IF {test} THEN\n{indented(refusal)}\nEND IF;"
    return f"DO $$ BEGIN\n{indented(body)}\nEND $$;"


def _builder_of(name: str) -> str:
    """SQL for the id of the map that built a table. It is empty for any other table or view."""
    return f"coalesce(substring(obj_description(to_regclass({name}), 'pg_class')\n    FROM '^{MARK} (.+?),'), '')"


def _guard(blueprint: Blueprint, tables: Sequence[WarehouseTable]) -> str:
    allowed = listed(
        f"({literals([SqlDialect().table(table), builder], in_body=True)})"
        for table in tables
        for builder in (blueprint.table_id, *blueprint.options.replaces.get(table.label, ()))
    )
    unless_joint = "".join(f"\n    AND NOT ({indented(_is_joinable(one)).strip()})" for one in tables if one.is_joint)
    query = (
        f"SELECT name FROM (VALUES\n{allowed}\n) AS allowed (name, builder)\n"
        f"WHERE to_regclass(name) IS NOT NULL{unless_joint}\nGROUP BY name\n"
        f"HAVING NOT bool_or(builder = {_builder_of('name')})"
    )
    refusal = (
        "RAISE EXCEPTION 'Nothing was changed, because this map did not build %.', taken USING HINT =\n"
        "    'Rename it, or answer the checkpoint on the Build page for this warehouse and export again.';"
    )
    body = f"IF taken <> '' THEN\n{indented(refusal)}\nEND IF;"
    why = comment(
        "Stops if a name is taken by a table or a view that nobody chose to give up.",
        "Each pair is a name, and a map whose table may go. An empty map stands for a table that no map built.",
    )
    return (
        f"{why}\nDO $$ DECLARE taken text := (SELECT string_agg(name, ', ' ORDER BY name) FROM (\n"
        f"{indented(query)}\n) AS others);\nBEGIN\n{indented(body)}\nEND $$;"
    )


def _is_joinable(calendar: WarehouseTable) -> str:
    """Tests whether `name` is this calendar, as any map built it with the same key."""
    key = f"SELECT FROM pg_attribute WHERE attrelid = to_regclass(name) AND attname = '{calendar.key[0]}'"
    return f"name = '{SqlDialect().table(calendar)}' AND EXISTS ({key})\nAND {_builder_of('name')} <> ''"


def _take_over(table: WarehouseTable) -> str:
    name = f"'{SqlDialect().table(table)}'"
    body = f"""\
IF {_builder_of(name)} <> '' THEN RETURN; END IF;
FOR step IN SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', target, conname) FROM pg_constraint
    WHERE conrelid = target AND contype <> 'n'
LOOP EXECUTE step; END LOOP;
FOR step IN SELECT format('DROP INDEX %s', indexrelid::regclass) FROM pg_index WHERE indrelid = target
    UNION ALL SELECT format('ALTER TABLE %s ALTER %I DROP %s', target, attname, part)
    FROM pg_attribute, unnest(ARRAY['IDENTITY IF EXISTS', 'EXPRESSION IF EXISTS', 'DEFAULT', 'NOT NULL']) AS part
    WHERE attrelid = target AND attnum > 0 AND NOT attisdropped
LOOP EXECUTE step; END LOOP;"""
    why = comment(
        "A table of this name that no map built is taken over. It loses what was made for its old rows: constraints, "
        "indexes and defaults. It keeps its grants, row security and views."
    )
    return f"{why}\nDO $$ DECLARE target regclass := to_regclass({name}); step text;\nBEGIN\n{indented(body)}\nEND $$;"


def _move_aside(blueprint: Blueprint, table: WarehouseTable) -> str:
    target, aside = SqlDialect().table(table), f"{table.schema}_superseded"
    name = f"'{target}'"
    earlier = f"{ident(aside)}.{ident(table.name)}"
    refusal = (
        f"RAISE EXCEPTION '{earlier} is taken by a table that was superseded earlier.'\n"
        "    USING HINT = 'Rename or drop it, then run this again.';"
    )
    check = f"IF to_regclass('{earlier}') IS NOT NULL THEN\n{indented(refusal)}\nEND IF;"
    create = f"IF to_regnamespace('{ident(aside)}') IS NULL THEN CREATE SCHEMA {ident(aside)}; END IF;"
    moves = f"{check}\n{create}\nALTER TABLE {target} SET SCHEMA {ident(aside)};"
    is_another = f"to_regclass({name}) IS NOT NULL\nAND {_builder_of(name)} <> '{blueprint.table_id}'"
    body = f"IF {is_another} THEN\n{indented(moves)}\nEND IF;"
    why = f"-- A table of this name that this map did not build moves to {aside}."
    return f"{why}\nDO $$ BEGIN\n{indented(body)}\nEND $$;"
