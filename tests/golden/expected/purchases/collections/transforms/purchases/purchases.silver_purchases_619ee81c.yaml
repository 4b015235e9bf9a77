# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
name: "silver.purchases"
entity_id: "YZ7oHAusEaXDT-NCjtkMw"
description: "Grain: one row = one order"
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
        native: "SELECT\n    trimmed.order_id,\n    typed.ordered_on,\n    trimmed.currency,\n    typed.freight::numeric(12,2) AS freight,\n    fx_row.rate::numeric(8,4) AS rate\n-- OFFSET 0 has each step worked out once for a row, and not at every use.\nFROM bronze.purchases AS source\n-- Trim, and make blanks NULL. Tests on text read this step.\nCROSS JOIN LATERAL (\n    SELECT\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.order_id)::text AS value OFFSET 0) AS given) AS order_id,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.ordered_on)::text AS value OFFSET 0) AS given) AS ordered_on,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.currency)::text AS value OFFSET 0) AS given) AS currency,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.freight)::text AS value OFFSET 0) AS given) AS freight\n    OFFSET 0\n) AS trimmed\n-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.\nCROSS JOIN LATERAL (\n    SELECT\n        (SELECT CASE WHEN value ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}$' THEN\n            (SELECT CASE\n                WHEN y < 1 OR m NOT BETWEEN 1 AND 12 OR d < 1 THEN NULL\n                WHEN d <= 28 OR extract(month FROM make_date(y, m, 1) + (d - 1)) = m THEN make_date(y, m, d)\n            END FROM (SELECT (substr(value, 1, 4)::integer)::integer AS y, (substr(value, 6, 2)::integer)::integer AS m, (substr(value, 9, 2)::integer)::integer AS d OFFSET 0) AS given)\n        END FROM (SELECT (trimmed.ordered_on)::text AS value OFFSET 0) AS given) AS ordered_on,\n        (SELECT CASE WHEN abs(round(value, 2)) < 1e10 THEN value::numeric(12,2) END FROM (SELECT ((SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END FROM (SELECT (trimmed.freight)::text AS value OFFSET 0) AS given))::numeric AS value OFFSET 0) AS given) AS freight\n    OFFSET 0\n) AS typed\n-- The matching rows of rates, as their values of valid_from in order.\nLEFT JOIN (\n    SELECT\n        currency,\n        array_agg(valid_from::timestamp ORDER BY valid_from::timestamp) AS _starts\n    FROM silver.rates\n    WHERE valid_from IS NOT NULL\n    GROUP BY currency\n) AS fx_history ON fx_history.currency = trimmed.currency\n-- The latest that is not after ours. width_bucket finds its place by a binary search.\nCROSS JOIN LATERAL (\n    SELECT fx_history._starts[place] AS start\n    FROM (SELECT width_bucket(typed.ordered_on::timestamp, fx_history._starts) AS place) AS found\n    OFFSET 0\n) AS fx_period\nLEFT JOIN silver.rates AS fx_row ON fx_row.currency = trimmed.currency\n    AND fx_row.valid_from::timestamp = fx_period.start\nWHERE CASE\n    WHEN EXISTS (\n        SELECT FROM silver.rates AS other\n        WHERE currency IS NOT NULL AND valid_from IS NOT NULL\n        GROUP BY currency, valid_from\n        HAVING count(*) > 1\n    ) THEN ('Several rows of silver.rates have the same currency and valid_from, so none can be looked up. Mend the source of rates, or filter them out in its map.' || left(random()::text, 0))::boolean\n    -- In a row that stays, every value must be one that the map provides for.\n    WHEN trimmed.ordered_on IS NOT NULL AND typed.ordered_on IS NULL\n        THEN ('ordered_on has a value that does not fit date.' || left(random()::text, 0))::boolean\n    WHEN NOT (SELECT CASE\n        WHEN typed IS NULL THEN value IS NULL\n        WHEN typed::text = value THEN true\n        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'\n    END FROM (SELECT (trimmed.freight)::text AS value, (typed.freight)::numeric AS typed OFFSET 0) AS given)\n        THEN ('freight has a value that does not fit numeric(12,2).' || left(random()::text, 0))::boolean\n    -- A row that stays must have its match.\n    WHEN fx_row.currency IS NULL\n        THEN ('Lookup fx finds no match in silver.rates for a row. Deploy rates with its newest rows first, or have the map keep or drop such rows.' || left(random()::text, 0))::boolean\n    ELSE true\nEND\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "silver"
  name: "purchases"
tags:
  - entity_id: "EqwgXkKyriitizOIG4seB"
    position: 0
    tag_id: "pcoQo_9HGFeFAUvqKJWXC"
    "serdes/meta":
      - id: "EqwgXkKyriitizOIG4seB"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "YZ7oHAusEaXDT-NCjtkMw"
    label: "silver_purchases"
    model: "Transform"
