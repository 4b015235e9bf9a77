# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
name: "gold.dim_calendar"
entity_id: "UZouI9qdHOXvTPu4YKy76"
description: "Grain: one row for each day"
creator_id: "internal@metabase.com"
collection_id: "Eu-MgmywC5iQw-PZdTt9Q"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    to_char(day, 'YYYYMMDD')::integer AS date_sk,\n    day::date AS full_date,\n    extract(year FROM day)::smallint AS year,\n    extract(quarter FROM day)::smallint AS quarter,\n    extract(month FROM day)::smallint AS month,\n    to_char(day, 'FMMonth') AS month_name,\n    extract(day FROM day)::smallint AS day,\n    to_char(day, 'FMDay') AS day_name,\n    extract(week FROM day)::smallint AS iso_week,\n    extract(isodow FROM day) >= 6 AS is_weekend\nFROM (\n    SELECT\n        min(cleaned.ordered_on) AS first_day,\n        max(cleaned.ordered_on) AS last_day\n    FROM silver.purchases AS cleaned\n) AS span,\ngenerate_series(first_day::timestamp, last_day::timestamp, INTERVAL '1 day') AS day\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "dim_calendar"
tags:
  - entity_id: "49gzi-RfYnQWm17y2QqKj"
    position: 0
    tag_id: "pcoQo_9HGFeFAUvqKJWXC"
    "serdes/meta":
      - id: "49gzi-RfYnQWm17y2QqKj"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "UZouI9qdHOXvTPu4YKy76"
    label: "gold_dim_calendar"
    model: "Transform"
