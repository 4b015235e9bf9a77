-- Seshat Web draft of orders, revision 3, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384
-- Builds the star from silver.orders.
-- Change the map and export again. An edit here makes `seshat-web verify` fail.

BEGIN;
SET LOCAL client_encoding = 'UTF8';
SET LOCAL jit = off;
CREATE SCHEMA IF NOT EXISTS gold;

-- Stops if a name is taken by a table or a view that nobody chose to give up.
-- Each pair is a name, and a map whose table may go. An empty map stands for a table that no map built.
DO $$ DECLARE taken text := (SELECT string_agg(name, ', ' ORDER BY name) FROM (
    SELECT name FROM (VALUES
        ('gold.dim_store', 'orders'),
        ('gold.dim_channel', 'orders'),
        ('gold."dim_day"', 'orders'),
        ('gold.fct_orders', 'orders')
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

-- gold.dim_store
-- Grain: one row for each store, country, and the unknown member
-- Key: store_sk, a hash of the natural key, so that a member keeps it from build to build
DROP TABLE IF EXISTS gold.dim_store;
CREATE TABLE gold.dim_store AS
SELECT DISTINCT
    ('x' || left(md5(jsonb_build_array(store, country)::text), 15))::bit(60)::bigint AS store_sk,
    store, country,
    first_value(team) OVER (
        PARTITION BY store, country ORDER BY team IS NULL, placed_at DESC NULLS LAST, team COLLATE ucs_basic
    ) AS team
FROM silver.orders
WHERE store IS NOT NULL;
ALTER TABLE gold.dim_store ADD PRIMARY KEY (store_sk);
COMMENT ON TABLE gold.dim_store IS
    'Built by Seshat Web from the map orders, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384';
ANALYZE gold.dim_store;
INSERT INTO gold.dim_store (store_sk) VALUES (-1);

-- gold.dim_channel
-- Grain: one row for each channel, and the unknown member
-- Key: channel_sk, a hash of the natural key, so that a member keeps it from build to build
DROP TABLE IF EXISTS gold.dim_channel;
CREATE TABLE gold.dim_channel AS
SELECT
    ('x' || left(md5(jsonb_build_array(channel)::text), 15))::bit(60)::bigint AS channel_sk,
    channel
FROM silver.orders
WHERE channel IS NOT NULL
GROUP BY channel;
ALTER TABLE gold.dim_channel ADD PRIMARY KEY (channel_sk);
COMMENT ON TABLE gold.dim_channel IS
    'Built by Seshat Web from the map orders, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384';
ANALYZE gold.dim_channel;
INSERT INTO gold.dim_channel (channel_sk) VALUES (-1);

-- gold.dim_day
-- Grain: one row for each day
-- Key: date_sk
DROP TABLE IF EXISTS gold."dim_day";
CREATE TABLE gold."dim_day" AS
SELECT
    to_char(day, 'YYYYMMDD')::integer AS date_sk,
    day::date AS full_date,
    extract(year FROM day)::smallint AS year,
    extract(quarter FROM day)::smallint AS quarter,
    extract(month FROM day)::smallint AS month,
    to_char(day, 'FMMonth') AS month_name,
    extract(day FROM day)::smallint AS day,
    to_char(day, 'FMDay') AS day_name,
    extract(week FROM day)::smallint AS iso_week,
    extract(isodow FROM day) >= 6 AS is_weekend
FROM (
    SELECT
        min((cleaned.placed_at AT TIME ZONE 'America/New_York')::date) AS first_day,
        max((cleaned.placed_at AT TIME ZONE 'America/New_York')::date) AS last_day
    FROM silver.orders AS cleaned
) AS span,
generate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day;
ALTER TABLE gold."dim_day" ADD PRIMARY KEY (date_sk);
COMMENT ON TABLE gold."dim_day" IS
    'Built by Seshat Web from the map orders, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384';
ANALYZE gold."dim_day";

-- gold.fct_orders
-- Grain: one row = one order line
-- Key: order_id, line_number
DROP TABLE IF EXISTS gold.fct_orders;
CREATE TABLE gold.fct_orders AS
SELECT
    cleaned.fct_orders_sk,
    cleaned.order_id,
    cleaned.line_number,
    coalesce(dim_store.store_sk, -1) AS store_sk,
    coalesce(dim_channel.channel_sk, -1) AS channel_sk,
    dim_day.date_sk,
    cleaned.shipped_at,
    cleaned.is_ordinary,
    cleaned.amount
FROM silver.orders AS cleaned
LEFT JOIN gold.dim_store AS dim_store ON dim_store.store = cleaned.store
    AND jsonb_build_array(dim_store.country) = jsonb_build_array(cleaned.country)
LEFT JOIN gold.dim_channel AS dim_channel ON dim_channel.channel = cleaned.channel
LEFT JOIN gold."dim_day" AS dim_day ON dim_day.full_date = (cleaned.placed_at AT TIME ZONE 'America/New_York')::date;
ALTER TABLE gold.fct_orders ADD PRIMARY KEY (order_id, line_number), ALTER date_sk SET NOT NULL;
COMMENT ON TABLE gold.fct_orders IS
    'Built by Seshat Web from the map orders, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384';
ANALYZE gold.fct_orders;

COMMIT;
