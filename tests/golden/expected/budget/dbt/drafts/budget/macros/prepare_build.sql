-- Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
{# Runs before every build: checks that the tables' names are free, and defines what the models call. #}
{% macro prepare_build() %}
BEGIN;

DO $$ DECLARE
    built regclass[] := ARRAY[to_regclass('gold.dim_store'), to_regclass('gold.dim_date'), to_regclass('gold.fct_budget')]::regclass[];
    earlier text := (
        SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
        WHERE relrowsecurity AND relnamespace::regnamespace::text ~ '^gold(_|$)'
            AND starts_with(obj_description(oid, 'pg_class'), 'Built by Seshat Web from the map budget,')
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
        ('silver.budget', 'budget'),
        ('gold.dim_store', 'budget'),
        ('gold.dim_date', 'budget'),
        ('gold.fct_budget', 'budget')
    ) AS allowed (name, builder)
    WHERE to_regclass(name) IS NOT NULL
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
CREATE OR REPLACE FUNCTION silver.budget_0af96a_trimmed(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT nullif(btrim(value, E' \t\r\n\u00a0'), '')
$$;

-- That day, or NULL if the calendar has none.
CREATE OR REPLACE FUNCTION silver.budget_0af96a_real_day(y integer, m integer, d integer) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN y < 1 OR m NOT BETWEEN 1 AND 12 OR d < 1 THEN NULL
        WHEN d <= 28 OR extract(month FROM make_date(y, m, 1) + (d - 1)) = m THEN make_date(y, m, d)
    END
$$;

-- A date written as %b-%y, or NULL.
CREATE OR REPLACE FUNCTION silver.budget_0af96a_read_date(value text) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT (
        SELECT (silver.budget_0af96a_real_day(1969 + (part[2]::integer + 31) % 100, ('{"jan": 1, "janv": 1, "ene": 1, "gen": 1, "feb": 2, "febr": 2, "fev": 2, "fevr": 2, "mar": 3, "marz": 3, "mars": 3, "mrz": 3, "mrt": 3, "apr": 4, "avr": 4, "abr": 4, "may": 5, "mai": 5, "mag": 5, "mei": 5, "jun": 6, "june": 6, "juni": 6, "juin": 6, "giu": 6, "jul": 7, "july": 7, "juli": 7, "juil": 7, "juill": 7, "lug": 7, "aug": 8, "aout": 8, "ago": 8, "sep": 9, "sept": 9, "set": 9, "oct": 10, "okt": 10, "out": 10, "ott": 10, "nov": 11, "dec": 12, "dez": 12, "dic": 12}'::jsonb ->> translate(lower(part[1] COLLATE ucs_basic), 'ÄÇÉÛäçéû.', 'aceuaceu'))::integer, 1))::date
        FROM (SELECT regexp_match(value, E'^([A-Za-zÄÇÉÛäçéû]{3,5}[.]?)\\-([0-9]{2})$') AS part OFFSET 0) AS found
        WHERE part IS NOT NULL
    )
$$;

-- A plain number, or NULL. PostgreSQL's own cast would also take NaN and 1_000.
CREATE OR REPLACE FUNCTION silver.budget_0af96a_as_number(value text) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END
$$;

-- Rounded to numeric(12,2). NULL if it is too large.
CREATE OR REPLACE FUNCTION silver.budget_0af96a_as_numeric_12_2(value numeric) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN abs(round(value, 2)) < 1e10 THEN value::numeric(12,2) END
$$;

-- Stops the build. The reason names a column, never a value.
CREATE OR REPLACE FUNCTION silver.budget_0af96a_refuse(reason text) RETURNS boolean LANGUAGE plpgsql AS $$
    BEGIN RAISE EXCEPTION USING MESSAGE = reason; END
$$;

-- Whether a cast kept all that the text said: nothing was rounded, and no leading zero was lost.
CREATE OR REPLACE FUNCTION silver.budget_0af96a_is_exact(value text, typed numeric) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN typed IS NULL THEN value IS NULL
        WHEN typed::text = value THEN true
        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'
    END
$$;

-- The first and last day that each other table points at: another map's fact, or a table with a foreign key.
CREATE OR REPLACE FUNCTION silver.budget_0af96a_days_in_use(calendar_name text, key text, own_map text) RETURNS date ARRAY LANGUAGE plpgsql AS $$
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
                OR attname = key AND starts_with(mark, 'Built by Seshat Web from the map')
                    AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = calendar))
                AND atttypid IN ('integer'::regtype, 'bigint'::regtype)
                AND attrelid <> calendar AND NOT starts_with(mark, 'Built by Seshat Web from the map ' || own_map || ',')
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
    END
$$;

COMMIT;
{% endmacro %}
