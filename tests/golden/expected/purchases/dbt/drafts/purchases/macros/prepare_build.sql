-- Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
{# Runs before every build: checks that the tables' names are free, and defines what the models call. #}
{% macro prepare_build() %}
BEGIN;

DO $$ BEGIN
    IF coalesce(substring(obj_description(to_regclass('silver.rates'), 'pg_class')
        FROM '^Built by Seshat Web from the map (.+?),'), '') <> 'rates' THEN
        RAISE EXCEPTION 'Nothing was changed, because silver.rates has not been built from the map of rates.'
            USING HINT = 'Deploy the drafts of rates first.';
    END IF;
END $$;

DO $$ DECLARE
    built regclass[] := ARRAY[to_regclass('gold."dim_calendar"'), to_regclass('gold.fct_purchases')]::regclass[];
    earlier text := (
        SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
        WHERE relrowsecurity AND relnamespace::regnamespace::text ~ '^gold(_|$)'
            AND starts_with(obj_description(oid, 'pg_class'), 'Built by Seshat Web from the map purchases,')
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
        ('silver.purchases', 'purchases'),
        ('gold."dim_calendar"', 'purchases'),
        ('gold.fct_purchases', 'purchases')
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
CREATE OR REPLACE FUNCTION silver.purchases_a95636_trimmed(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT nullif(btrim(value, E' \t\r\n\u00a0'), '')
$$;

-- That day, or NULL if the calendar has none.
CREATE OR REPLACE FUNCTION silver.purchases_a95636_real_day(y integer, m integer, d integer) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN y < 1 OR m NOT BETWEEN 1 AND 12 OR d < 1 THEN NULL
        WHEN d <= 28 OR extract(month FROM make_date(y, m, 1) + (d - 1)) = m THEN make_date(y, m, d)
    END
$$;

-- A date in ISO 8601, or NULL.
CREATE OR REPLACE FUNCTION silver.purchases_a95636_as_date(value text) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}$' THEN
        silver.purchases_a95636_real_day(substr(value, 1, 4)::integer, substr(value, 6, 2)::integer, substr(value, 9, 2)::integer)
    END
$$;

-- A plain number, or NULL. PostgreSQL's own cast would also take NaN and 1_000.
CREATE OR REPLACE FUNCTION silver.purchases_a95636_as_number(value text) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END
$$;

-- Rounded to numeric(12,2). NULL if it is too large.
CREATE OR REPLACE FUNCTION silver.purchases_a95636_as_numeric_12_2(value numeric) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN abs(round(value, 2)) < 1e10 THEN value::numeric(12,2) END
$$;

-- Stops the build. The reason names a column, never a value.
CREATE OR REPLACE FUNCTION silver.purchases_a95636_refuse(reason text) RETURNS boolean LANGUAGE plpgsql AS $$
    BEGIN RAISE EXCEPTION USING MESSAGE = reason; END
$$;

-- Whether a cast kept all that the text said: nothing was rounded, and no leading zero was lost.
CREATE OR REPLACE FUNCTION silver.purchases_a95636_is_exact(value text, typed numeric) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN typed IS NULL THEN value IS NULL
        WHEN typed::text = value THEN true
        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'
    END
$$;

COMMIT;
{% endmacro %}
