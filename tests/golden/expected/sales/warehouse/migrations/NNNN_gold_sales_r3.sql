-- Seshat Web draft of sales, revision 3, digest d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387
-- Builds the star from silver.sales.
-- Change the map and export again. An edit here makes `seshat-web verify` fail.

BEGIN;
SET LOCAL client_encoding = 'UTF8';
SET LOCAL jit = off;
CREATE SCHEMA IF NOT EXISTS gold;

-- Stops if a name is taken by a table or a view that nobody chose to give up.
-- Each pair is a name, and a map whose table may go. An empty map stands for a table that no map built.
DO $$ DECLARE taken text := (SELECT string_agg(name, ', ' ORDER BY name) FROM (
    SELECT name FROM (VALUES
        ('gold.dim_item', 'sales'),
        ('gold.dim_date', 'sales'),
        ('gold.fct_sales', 'sales')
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

-- gold.dim_item
-- Grain: one row for each item, and the unknown member
-- Key: item_sk, a hash of the natural key, so that a member keeps it from build to build
DROP TABLE IF EXISTS gold.dim_item;
CREATE TABLE gold.dim_item AS
SELECT
    ('x' || left(md5(jsonb_build_array(item)::text), 15))::bit(60)::bigint AS item_sk,
    item,
    mode() WITHIN GROUP (ORDER BY shelf COLLATE ucs_basic) COLLATE "default" AS shelf,
    mode() WITHIN GROUP (ORDER BY department COLLATE ucs_basic) COLLATE "default" AS department
FROM silver.sales
WHERE item IS NOT NULL
GROUP BY item;
ALTER TABLE gold.dim_item ADD PRIMARY KEY (item_sk);
COMMENT ON TABLE gold.dim_item IS
    'Built by Seshat Web from the map sales, digest d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387';
ANALYZE gold.dim_item;
INSERT INTO gold.dim_item (item_sk) VALUES (-1);

-- gold.dim_date
-- Grain: one row for each day
-- Key: date_sk
DROP TABLE IF EXISTS gold.dim_date;
CREATE TABLE gold.dim_date AS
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
        min(cleaned.sold_on) AS first_day,
        max(cleaned.sold_on) AS last_day
    FROM silver.sales AS cleaned
) AS span,
generate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day;
ALTER TABLE gold.dim_date ADD PRIMARY KEY (date_sk);
COMMENT ON TABLE gold.dim_date IS
    'Built by Seshat Web from the map sales, digest d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387';
ANALYZE gold.dim_date;

-- gold.fct_sales
-- Grain: one row = one receipt line
-- Key: receipt_no, line_no
DROP TABLE IF EXISTS gold.fct_sales;
CREATE TABLE gold.fct_sales AS
SELECT
    cleaned.fct_sales_sk,
    cleaned.receipt_no,
    cleaned.line_no,
    coalesce(dim_item.item_sk, -1) AS item_sk,
    dim_date.date_sk,
    cleaned.price,
    cleaned.is_member,
    cleaned.buyer,
    cleaned.is_return,
    cleaned.is_bulk,
    cleaned.qty,
    cleaned.total,
    cleaned.net
FROM silver.sales AS cleaned
LEFT JOIN gold.dim_item AS dim_item ON dim_item.item = cleaned.item
LEFT JOIN gold.dim_date AS dim_date ON dim_date.full_date = cleaned.sold_on;
ALTER TABLE gold.fct_sales ADD PRIMARY KEY (receipt_no, line_no), ALTER date_sk SET NOT NULL;
COMMENT ON TABLE gold.fct_sales IS
    'Built by Seshat Web from the map sales, digest d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387';
ANALYZE gold.fct_sales;

COMMIT;
