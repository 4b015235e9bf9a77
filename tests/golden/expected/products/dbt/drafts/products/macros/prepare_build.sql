-- Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
{# Runs before every build: checks that the tables' names are free, and defines what the models call. #}
{% macro prepare_build() %}
BEGIN;

DO $$ DECLARE
    built regclass[] := ARRAY[to_regclass('gold.dim_product')]::regclass[];
    earlier text := (
        SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
        WHERE relrowsecurity AND relnamespace::regnamespace::text ~ '^gold(_|$)'
            AND starts_with(obj_description(oid, 'pg_class'), 'Built by Seshat Web from the map products,')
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
        ('silver.products', 'products'),
        ('gold.dim_product', 'products')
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
CREATE OR REPLACE FUNCTION silver.products_0a3e27_trimmed(value text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT nullif(btrim(value, E' \t\r\n\u00a0'), '')
$$;

-- Stops the build. The reason names a column, never a value.
CREATE OR REPLACE FUNCTION silver.products_0a3e27_refuse(reason text) RETURNS boolean LANGUAGE plpgsql AS $$
    BEGIN RAISE EXCEPTION USING MESSAGE = reason; END
$$;

COMMIT;
{% endmacro %}
