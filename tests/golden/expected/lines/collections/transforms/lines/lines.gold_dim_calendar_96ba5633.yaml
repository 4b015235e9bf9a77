# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "gold.dim_calendar"
entity_id: "lrpWM2CUaJEO7SV_KWJp9"
description: "Grain: one row for each day"
creator_id: "internal@metabase.com"
collection_id: "GSgdJOR-EkDkJ5d9afbx5"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    to_char(day, 'YYYYMMDD')::integer AS date_sk,\n    day::date AS full_date,\n    extract(year FROM day)::smallint AS year,\n    extract(quarter FROM day)::smallint AS quarter,\n    extract(month FROM day)::smallint AS month,\n    to_char(day, 'FMMonth') AS month_name,\n    extract(day FROM day)::smallint AS day,\n    to_char(day, 'FMDay') AS day_name,\n    extract(week FROM day)::smallint AS iso_week,\n    extract(isodow FROM day) >= 6 AS is_weekend\nFROM (\n    SELECT\n        min(cleaned.ordered_on) AS first_day,\n        max(cleaned.ordered_on) AS last_day\n    FROM silver.lines AS cleaned\n) AS span,\ngenerate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "dim_calendar"
tags:
  - entity_id: "8rARd_R1howiQZk2JOtMb"
    position: 0
    tag_id: "NXeb0Z-PmzTl98yJ0Gt8t"
    "serdes/meta":
      - id: "8rARd_R1howiQZk2JOtMb"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "lrpWM2CUaJEO7SV_KWJp9"
    label: "gold_dim_calendar"
    model: "Transform"
