-- Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
-- gold.dim_date
-- Grain: one row for each day
-- Key: date_sk
{{ config(
    schema='gold',
    alias='dim_date',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('silver.feed gold.dim_date');",
        'SET LOCAL row_security = off;'
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('gold.dim_date',\n    'Built by Seshat Web from the map feed, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176',\n    key => '{date_sk}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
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
        least(min((cleaned.sold_at AT TIME ZONE 'Europe/Berlin')::date), (SELECT min(full_date) FROM unnest(silver.feed_c8bc25_days_in_use('gold.dim_date', 'date_sk', 'feed')) AS full_date)) AS first_day,
        greatest(max((cleaned.sold_at AT TIME ZONE 'Europe/Berlin')::date), (SELECT max(full_date) FROM unnest(silver.feed_c8bc25_days_in_use('gold.dim_date', 'date_sk', 'feed')) AS full_date)) AS last_day
    FROM {{ ref('stg_feed') }} AS cleaned
) AS span,
generate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day
