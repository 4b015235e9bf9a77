-- Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
-- gold.dim_calendar
-- Grain: one row for each day
-- Key: date_sk
-- Other maps may use it too. Each adds the days that it lacks, and none takes any away.
{{ config(
    schema='gold',
    alias='dim_calendar',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        'CALL pg_temp.lift_forced_row_security(\'silver.lines gold."dim_calendar"\');',
        'SET LOCAL row_security = off;',
        'CREATE TABLE IF NOT EXISTS gold."dim_calendar" (\n    date_sk integer,\n    full_date date,\n    year smallint,\n    quarter smallint,\n    month smallint,\n    month_name text,\n    day smallint,\n    day_name text,\n    iso_week smallint,\n    is_weekend boolean,\n    PRIMARY KEY (date_sk)\n);',
        'LOCK gold."dim_calendar" IN SHARE ROW EXCLUSIVE MODE;'
    ],
    post_hook=[
        'CALL pg_temp.refill(\'gold."dim_calendar"\',\n    coalesce(substring(obj_description(to_regclass(\'gold."dim_calendar"\'), \'pg_class\')\n        FROM E\'^Built by Seshat Web from the map (?!lines,)\\\\w+, digest \\\\w+\'),\n        \'Built by Seshat Web from the map lines, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c\'),\n    key => \'{date_sk}\');',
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
        least(min(cleaned.ordered_on), (SELECT min(full_date) FROM gold."dim_calendar")) AS first_day,
        greatest(max(cleaned.ordered_on), (SELECT max(full_date) FROM gold."dim_calendar")) AS last_day
    FROM {{ ref('stg_lines') }} AS cleaned
) AS span,
generate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day
