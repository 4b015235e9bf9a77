-- Seshat Web draft of sales, revision 3, digest d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387
-- gold.dim_date
-- Grain: one row for each day
-- Key: date_sk
{{ config(
    schema='gold',
    alias='dim_date',
    post_hook=['ALTER TABLE {{ this }} ADD PRIMARY KEY (date_sk)', "COMMENT ON TABLE {{ this }} IS 'Built by Seshat Web from the map sales, digest d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387'", 'ANALYZE {{ this }}']
) }}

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
    FROM {{ ref('stg_sales') }} AS cleaned
) AS span,
generate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day
