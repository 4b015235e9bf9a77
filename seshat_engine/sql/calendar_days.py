"""The days that a deployed calendar must keep for other tables' sake."""

from seshat_engine.sql.blueprint import Blueprint, WarehouseTable
from seshat_engine.sql.dialects import SqlDialect, SqlFunction
from seshat_engine.sql.ownership import MARK
from seshat_engine.sql.quoting import literal

_DAYS_IN_USE = SqlFunction(
    "days_in_use",
    "The first and last day that each other table points at: another map's fact, or a table with a foreign key.",
    "date ARRAY",
    f"""\
DECLARE
    calendar regclass := to_regclass(calendar_name);
    link record;
    days date[];
    keys integer[];
BEGIN
    FOR link IN
        SELECT attrelid::regclass AS source, attname AS name,
            has_table_privilege(attrelid, 'SELECT') AND NOT row_security_active(attrelid) AS is_readable
        FROM pg_attribute
        JOIN pg_class ON pg_class.oid = attrelid AND relkind IN ('r', 'p'),
        coalesce(obj_description(attrelid, 'pg_class'), '') AS mark
        WHERE ((attrelid, ARRAY[attnum]) IN (SELECT conrelid, conkey FROM pg_constraint WHERE confrelid = calendar)
            OR attname = key AND starts_with(mark, '{MARK}')
                AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = calendar))
            AND atttypid IN ('integer'::regtype, 'bigint'::regtype)
            AND attrelid <> calendar AND NOT starts_with(mark, '{MARK} ' || own_map || ',')
    LOOP
        IF NOT link.is_readable THEN  -- it may use any day that the calendar has
            link.source := calendar;
            link.name := key;
        END IF;
        EXECUTE format('SELECT ARRAY[min(%1$I), max(%1$I)] FROM %2$s WHERE %1$I BETWEEN 10101 AND 99991231',
            link.name, link.source) INTO keys;
        days := days || ARRAY(SELECT lpad(one::text, 8, '0')::date FROM unnest(keys) AS one);
    END LOOP;
    RETURN days;
END""",
    ("calendar_name text", "key text", "own_map text"),
)


def days_to_keep(blueprint: Blueprint, table: WarehouseTable, dialect: SqlDialect) -> str | None:
    """A relation with a `full_date`: all of a calendar that is not ours alone, or the days that others use of ours."""
    if table.role != "calendar":
        return None
    name = SqlDialect().table(table)
    if table.is_shared or table.is_joint:
        return name
    days = dialect.call_block(_DAYS_IN_USE, f"'{name}'", literal(table.key[0]), literal(blueprint.table_id))
    return f"unnest({days}) AS full_date"
