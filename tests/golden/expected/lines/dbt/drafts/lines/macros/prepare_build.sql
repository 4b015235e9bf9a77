-- Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
{# Runs before every build: checks that the tables' names are free, and defines what the models call. #}
{% macro prepare_build() %}
BEGIN;

DO $$ BEGIN
    IF coalesce(substring(obj_description(to_regclass('silver.purchases'), 'pg_class')
        FROM '^Built by Seshat Web from the map (.+?),'), '') <> 'purchases' THEN
        RAISE EXCEPTION 'Nothing was changed, because silver.purchases has not been built from the map of purchases.'
            USING HINT = 'Deploy the drafts of purchases first.';
    END IF;
END $$;

DO $$ BEGIN
    IF coalesce(substring(obj_description(to_regclass('silver.products'), 'pg_class')
        FROM '^Built by Seshat Web from the map (.+?),'), '') <> 'products' THEN
        RAISE EXCEPTION 'Nothing was changed, because silver.products has not been built from the map of products.'
            USING HINT = 'Deploy the drafts of products first.';
    END IF;
END $$;

DO $$ BEGIN
    IF coalesce(substring(obj_description(to_regclass('gold.dim_product'), 'pg_class')
        FROM '^Built by Seshat Web from the map (.+?),'), '') <> 'products' THEN
        RAISE EXCEPTION 'Nothing was changed, because gold.dim_product has not been built from the map of products.'
            USING HINT = 'Deploy the drafts of products first.';
    END IF;
END $$;

DO $$ DECLARE
    built regclass[] := ARRAY[to_regclass('gold."dim_calendar"'), to_regclass('gold.fct_lines')]::regclass[];
    earlier text := (
        SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
        WHERE relrowsecurity AND relnamespace::regnamespace::text ~ '^gold(_|$)'
            AND starts_with(obj_description(oid, 'pg_class'), 'Built by Seshat Web from the map lines,')
            AND array_position(built, oid::regclass) IS NULL AND array_position(built, NULL) IS NOT NULL);
BEGIN
    IF earlier IS NOT NULL THEN
        RAISE EXCEPTION 'Nothing was changed, because % has row security, which the new tables of this map would lack.', earlier
            USING HINT = 'If the map renames it, give it that name with ALTER TABLE. Otherwise drop it.';
    END IF;
END $$;

-- Stops if a name is taken by a table or a view that nobody chose to give up.
-- Each pair is a name, and a map whose table may go. An empty map stands for a table that no map built.
DO $$ DECLARE taken text := (SELECT string_agg(name, ', ' ORDER BY name) FROM (
    SELECT name FROM (VALUES
        ('silver.lines', 'lines'),
        ('gold."dim_calendar"', 'lines'),
        ('gold.fct_lines', 'lines')
    ) AS allowed (name, builder)
    WHERE to_regclass(name) IS NOT NULL
        AND NOT (name = 'gold."dim_calendar"' AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass(name) AND attname = 'date_sk')
        AND coalesce(substring(obj_description(to_regclass(name), 'pg_class')
            FROM '^Built by Seshat Web from the map (.+?),'), '') <> '')
    GROUP BY name
    HAVING NOT bool_or(builder = coalesce(substring(obj_description(to_regclass(name), 'pg_class')
        FROM '^Built by Seshat Web from the map (.+?),'), ''))
) AS others);
BEGIN
    IF taken <> '' THEN
        RAISE EXCEPTION 'Nothing was changed, because this map did not build %.', taken USING HINT =
            'Rename it, or answer the checkpoint on the Build page for this warehouse and export again.';
    END IF;
END $$;

DO $$ BEGIN IF to_regnamespace('silver') IS NULL THEN CREATE SCHEMA silver; END IF; END $$;

-- Without spaces, tabs, line ends and no-break spaces at either end. NULL if nothing is left.
CREATE OR REPLACE FUNCTION silver.lines_5ea44c_trimmed(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT nullif(btrim(value, E' \t\r\n\u00a0'), '')
$$;

-- Respells a number such as 1234.50 as 1234.50.
CREATE OR REPLACE FUNCTION silver.lines_5ea44c_respelled(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT (SELECT CASE
        WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN translate(value, '.', '.')
        WHEN value IS NOT NULL THEN 'not a number'
    END FROM (SELECT regexp_replace(value,
        '^([+-]?)0+([0-9])', E'\\1\\2') AS value OFFSET 0) AS signed)
$$;

-- A plain number, or NULL. PostgreSQL's own cast would also take NaN and 1_000.
CREATE OR REPLACE FUNCTION silver.lines_5ea44c_as_number(value text) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END
$$;

-- Rounded to smallint. NULL if it is too large.
CREATE OR REPLACE FUNCTION silver.lines_5ea44c_as_smallint(value numeric) RETURNS smallint LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN round(value) BETWEEN -32768 AND 32767 THEN value::smallint END
$$;

-- Rounded to numeric(12,2). NULL if it is too large.
CREATE OR REPLACE FUNCTION silver.lines_5ea44c_as_numeric_12_2(value numeric) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN abs(round(value, 2)) < 1e10 THEN value::numeric(12,2) END
$$;

-- Rounded to numeric(14,2). NULL if it is too large.
CREATE OR REPLACE FUNCTION silver.lines_5ea44c_as_numeric_14_2(value numeric) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN abs(round(value, 2)) < 1e12 THEN value::numeric(14,2) END
$$;

-- Whether a cast kept all that the text said: nothing was rounded, and no leading zero was lost.
CREATE OR REPLACE FUNCTION silver.lines_5ea44c_is_exact(value text, typed numeric) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN typed IS NULL THEN value IS NULL
        WHEN typed::text = value THEN true
        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'
    END
$$;

-- Stops the build. The reason names a column, never a value.
CREATE OR REPLACE FUNCTION silver.lines_5ea44c_refuse(reason text) RETURNS boolean LANGUAGE plpgsql AS $$
    BEGIN RAISE EXCEPTION USING MESSAGE = reason; END
$$;

COMMIT;
{% endmacro %}
