# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "gold.dim_date"
entity_id: "8C2GRa3owUiil91GAL_9G"
description: "Grain: one row for each day"
creator_id: "internal@metabase.com"
collection_id: "H3kOORbJSLSWSE33ZMxrt"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    to_char(day, 'YYYYMMDD')::integer AS date_sk,\n    day::date AS full_date,\n    extract(year FROM day)::smallint AS year,\n    extract(quarter FROM day)::smallint AS quarter,\n    extract(month FROM day)::smallint AS month,\n    to_char(day, 'FMMonth') AS month_name,\n    extract(day FROM day)::smallint AS day,\n    to_char(day, 'FMDay') AS day_name,\n    extract(week FROM day)::smallint AS iso_week,\n    extract(isodow FROM day) >= 6 AS is_weekend\nFROM (\n    SELECT\n        min(cleaned.month) AS first_day,\n        max(cleaned.month) AS last_day\n    FROM silver.budget AS cleaned\n) AS span,\ngenerate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "dim_date"
tags:
  - entity_id: "vcgLe-CsMGYX7mE97fkc3"
    position: 0
    tag_id: "xe3ergdvO7L5ifGuQ9x1K"
    "serdes/meta":
      - id: "vcgLe-CsMGYX7mE97fkc3"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "8C2GRa3owUiil91GAL_9G"
    label: "gold_dim_date"
    model: "Transform"
