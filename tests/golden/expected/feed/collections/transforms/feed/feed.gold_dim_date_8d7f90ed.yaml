# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "gold.dim_date"
entity_id: "jX-Q7QgDO9MYbYPcjTjq2"
description: "Grain: one row for each day"
creator_id: "internal@metabase.com"
collection_id: "TMBWMZb_5HG4Xl8EdCpxK"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    to_char(day, 'YYYYMMDD')::integer AS date_sk,\n    day::date AS full_date,\n    extract(year FROM day)::smallint AS year,\n    extract(quarter FROM day)::smallint AS quarter,\n    extract(month FROM day)::smallint AS month,\n    to_char(day, 'FMMonth') AS month_name,\n    extract(day FROM day)::smallint AS day,\n    to_char(day, 'FMDay') AS day_name,\n    extract(week FROM day)::smallint AS iso_week,\n    extract(isodow FROM day) >= 6 AS is_weekend\nFROM (\n    SELECT\n        min((cleaned.sold_at AT TIME ZONE 'Europe/Berlin')::date) AS first_day,\n        max((cleaned.sold_at AT TIME ZONE 'Europe/Berlin')::date) AS last_day\n    FROM silver.feed AS cleaned\n) AS span,\ngenerate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "dim_date"
tags:
  - entity_id: "sQppemXze--4CSIodkiqf"
    position: 0
    tag_id: "RjKOk77Agzl6WUV6vW0tx"
    "serdes/meta":
      - id: "sQppemXze--4CSIodkiqf"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "jX-Q7QgDO9MYbYPcjTjq2"
    label: "gold_dim_date"
    model: "Transform"
