-- Seshat Web draft of orders, revision 3, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384
-- gold.dim_day
-- Grain: one row for each day
-- Key: date_sk
{{ config(
    schema='gold',
    alias='dim_day',
    post_hook=['ALTER TABLE {{ this }} ADD PRIMARY KEY (date_sk)', "COMMENT ON TABLE {{ this }} IS 'Built by Seshat Web from the map orders, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384'", 'ANALYZE {{ this }}']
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
        min((cleaned.placed_at AT TIME ZONE 'America/New_York')::date) AS first_day,
        max((cleaned.placed_at AT TIME ZONE 'America/New_York')::date) AS last_day
    FROM {{ ref('stg_orders') }} AS cleaned
) AS span,
generate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day
