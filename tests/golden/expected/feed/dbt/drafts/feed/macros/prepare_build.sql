-- Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
{# Runs before every build: checks that the tables' names are free, and defines what the models call. #}
{% macro prepare_build() %}
BEGIN;

DO $$ DECLARE
    built regclass[] := ARRAY[to_regclass('gold.dim_product'), to_regclass('gold.dim_date'), to_regclass('gold.fct_feed')]::regclass[];
    earlier text := (
        SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
        WHERE relrowsecurity AND relnamespace::regnamespace::text ~ '^gold(_|$)'
            AND starts_with(obj_description(oid, 'pg_class'), 'Built by Seshat Web from the map feed,')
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
        ('silver.feed', 'feed'),
        ('gold.dim_product', 'feed'),
        ('gold.dim_date', 'feed'),
        ('gold.fct_feed', 'feed')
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
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_trimmed(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT nullif(btrim(value, E' \t\r\n\u00a0'), '')
$$;

-- A plain number, or NULL. PostgreSQL's own cast would also take NaN and 1_000.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_as_number(value text) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END
$$;

-- Rounded to integer. NULL if it is too large.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_as_integer(value numeric) RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN round(value) BETWEEN -2147483648 AND 2147483647 THEN value::integer END
$$;

-- Rounded to smallint. NULL if it is too large.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_as_smallint(value numeric) RETURNS smallint LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN round(value) BETWEEN -32768 AND 32767 THEN value::smallint END
$$;

-- A timestamptz written as epoch_seconds, or NULL.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_read_timestamptz(value text) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT (
        SELECT (DATE '1970-01-01' + div(since, 86400000000)::integer + mod(since, 86400000000) * INTERVAL '1 microsecond') AT TIME ZONE 'UTC'
        FROM (
            SELECT CASE WHEN counted BETWEEN -62135596800000000 AND 253402300799999999 THEN counted END AS since
            FROM (
                SELECT CASE
                    WHEN value ~ '^-?[0-9]{1,15}([.][0-9]+)?$' THEN round(round(replace(value, ',', '.')::numeric, 15) * 1000000) * 1
                END AS counted OFFSET 0
            ) AS exact OFFSET 0
        ) AS found
    )
$$;

-- NULL where an offset carries a moment out of the years 1 to 9999.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_in_era(value timestamptz) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value >= '0001-01-01 00:00Z' AND value < '10000-01-01 00:00Z' THEN value END
$$;

-- That day, or NULL if the calendar has none.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_real_day(y integer, m integer, d integer) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN y < 1 OR m NOT BETWEEN 1 AND 12 OR d < 1 THEN NULL
        WHEN d <= 28 OR extract(month FROM make_date(y, m, 1) + (d - 1)) = m THEN make_date(y, m, d)
    END
$$;

-- A date in ISO 8601, or NULL.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_as_date(value text) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN value ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}$' THEN
        silver.feed_c8bc25_real_day(substr(value, 1, 4)::integer, substr(value, 6, 2)::integer, substr(value, 9, 2)::integer)
    END
$$;

-- With 0 to 9 for the digits of other scripts, and plain marks for theirs.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_plain_digits(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN octet_length(value) = length(value) THEN value
        ELSE translate(value,
            '٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९০১২৩৪৫৬৭৮৯੦੧੨੩੪੫੬੭੮੯૦૧૨૩૪૫૬૭૮૯୦୧୨୩୪୫୬୭୮୯௦௧௨௩௪௫௬௭௮௯౦౧౨౩౪౫౬౭౮౯೦೧೨೩೪೫೬೭೮೯൦൧൨൩൪൫൬൭൮൯๐๑๒๓๔๕๖๗๘๙໐໑໒໓໔໕໖໗໘໙༠༡༢༣༤༥༦༧༨༩၀၁၂၃၄၅၆၇၈၉០១២៣៤៥៦៧៨៩᠐᠑᠒᠓᠔᠕᠖᠗᠘᠙０１２３４５６７８９٫٬،٪．，＋－／：（）％　‎‏؜',
            '012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789.,,%.,+-/:()% ')
    END
$$;

-- Without the formula or the apostrophe that makes a spreadsheet keep a value as text.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_unwrapped(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT regexp_replace(value, E'^(?:=\u0022(\u005b^\u0022\u005d*)\u0022|''(\u005b-+=@\u005d\u005b^\\n\u005d*|\u005b0-9\u005d\u005b-0-9 .,:/\u005d*))$', E'\\1\\2')
$$;

-- Respells a number such as 1234.50€ as 1234.50.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_respelled(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT (SELECT CASE
        WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN translate(value, '.', '.')
        WHEN value IS NOT NULL THEN 'not a number'
    END FROM (SELECT regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(replace(replace(value, 'EUR', ''), '€', ''),
        E'^[ \u00a0\u202f]*(.*[^ \u00a0\u202f])[ \u00a0\u202f]*$', E'\\1'),
        '([0-9])[.][–—-]{1,2}([^0-9.,–—-]*)$', E'\\1\\2'),
        E'^([0-9](?:.*[0-9])?)[ \u00a0\u202f]*(?:[Cc][Rr]?|H)[.]?$', E'-\\1'),
        E'^(?:[Cc][Rr]?|H)[.]?[ \u00a0\u202f]*([0-9](?:.*[0-9])?)$', E'-\\1'),
        E'^([0-9](?:.*[0-9])?)[ \u00a0\u202f]*(?:[Dd][RrBb]?|S)[.]?$', E'\\1'),
        E'^(?:[Dd][RrBb]?|S)[.]?[ \u00a0\u202f]*([0-9](?:.*[0-9])?)$', E'\\1'),
        E'^[(][ \u00a0\u202f]*([^()]*[^() \u00a0\u202f])[ \u00a0\u202f]*[)]$', E'-\\1'),
        E'^(.*[0-9])[ \u00a0\u202f]*-$', E'-\\1'),
        E'^[-−–][ \u00a0\u202f]*', '-'),
        '^-$', '0') AS value OFFSET 0) AS signed)
$$;

-- Rounded to numeric(12,2). NULL if it is too large.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_as_numeric_12_2(value numeric) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN abs(round(value, 2)) < 1e10 THEN value::numeric(12,2) END
$$;

-- JSON, or NULL. Only taking a field finds the escapes that a text cannot hold.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_as_json(value text) RETURNS json LANGUAGE plpgsql AS $$
    BEGIN
        PERFORM value::json -> 0;
        RETURN value::json;
    EXCEPTION WHEN data_exception OR statement_too_complex THEN
        RETURN NULL;
    END
$$;

-- Cut off one place past the last that is kept, so that rounding it is the same as rounding the exact result.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_quotient(dividend numeric, divisor numeric, places integer) RETURNS numeric LANGUAGE sql STABLE AS $$
    SELECT div(dividend * ('1e' || places + 1)::numeric, divisor) * ('1e-' || places + 1)::numeric
$$;

-- Respells a number such as 1234,50 as 1234.50.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_respelled_2(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN value ~ '^[+-]?(([0-9]+)([,][0-9]*)?|[,][0-9]+)([eE][+-][0-9]{1,3})?$' THEN translate(value, ',', '.')
        WHEN value IS NOT NULL THEN 'not a number'
    END
$$;

-- A timestamptz written as %d/%m/%Y %H:%M, or NULL.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_read_timestamptz_2(value text) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT (
        SELECT (silver.feed_c8bc25_real_day(part[3]::integer, part[2]::integer, part[1]::integer) + format('%s:%s:%s.%s', part[4], part[5], '00', '00')::time)::timestamp AT TIME ZONE 'Europe/Berlin'
        FROM (SELECT regexp_match(value, E'^([0-9]{1,2})/([0-9]{1,2})/([0-9]{4})\\ ([01]?[0-9]|2[0-3]):([0-5][0-9])$') AS part OFFSET 0) AS found
        WHERE part IS NOT NULL
    )
$$;

-- Whether a cast kept all that the text said: nothing was rounded, and no leading zero was lost.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_is_exact(value text, typed numeric) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN typed IS NULL THEN value IS NULL
        WHEN typed::text = value THEN true
        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'
    END
$$;

-- Stops the build. The reason names a column, never a value.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_refuse(reason text) RETURNS boolean LANGUAGE plpgsql AS $$
    BEGIN RAISE EXCEPTION USING MESSAGE = reason; END
$$;

-- Whether a cast lost nothing but decimals, which the map says to round.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_is_only_rounded(value text, typed numeric) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN typed IS NULL THEN value IS NULL ELSE value !~ '^[+-]?0[0-9]' END
$$;

-- The first and last day that each other table points at: another map's fact, or a table with a foreign key.
CREATE OR REPLACE FUNCTION silver.feed_c8bc25_days_in_use(calendar_name text, key text, own_map text) RETURNS date ARRAY LANGUAGE plpgsql AS $$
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
