# Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
name: "silver.rates"
entity_id: "PeWY83wFkvFk6uEjdKktP"
description: "Grain: one row = one rate from one day on"
creator_id: "internal@metabase.com"
collection_id: "9QTV3QIcIsxmZShTTd5--"
source_database_id: "Warehouse"
source:
  type: "query"
  query:
    "lib/type": "mbql/query"
    database: "Warehouse"
    stages:
      - "lib/type": "mbql.stage/native"
        native: "SELECT\n    trimmed.currency,\n    typed.valid_from,\n    typed.rate::numeric(8,4) AS rate\n-- OFFSET 0 has each step worked out once for a row, and not at every use.\nFROM bronze.rates AS source,\n-- Trim, and make blanks NULL. Tests on text read this step.\nLATERAL (\n    SELECT\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.currency)::text AS value OFFSET 0) AS given) AS currency,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.since)::text AS value OFFSET 0) AS given) AS valid_from,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.rate)::text AS value OFFSET 0) AS given) AS rate\n    OFFSET 0\n) AS trimmed,\n-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.\nLATERAL (\n    SELECT\n        (SELECT CASE WHEN value ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}$' THEN\n            (SELECT CASE\n                WHEN y < 1 OR m NOT BETWEEN 1 AND 12 OR d < 1 THEN NULL\n                WHEN d <= 28 OR extract(month FROM make_date(y, m, 1) + (d - 1)) = m THEN make_date(y, m, d)\n            END FROM (SELECT (substr(value, 1, 4)::integer)::integer AS y, (substr(value, 6, 2)::integer)::integer AS m, (substr(value, 9, 2)::integer)::integer AS d OFFSET 0) AS given)\n        END FROM (SELECT (trimmed.valid_from)::text AS value OFFSET 0) AS given) AS valid_from,\n        (SELECT CASE WHEN abs(round(value, 4)) < 1e4 THEN value::numeric(8,4) END FROM (SELECT ((SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END FROM (SELECT (trimmed.rate)::text AS value OFFSET 0) AS given))::numeric AS value OFFSET 0) AS given) AS rate\n    OFFSET 0\n) AS typed\nWHERE CASE\n    -- In a row that stays, every value must be one that the map provides for.\n    WHEN trimmed.valid_from IS NOT NULL AND typed.valid_from IS NULL\n        THEN ('valid_from has a value that does not fit date.' || left(random()::text, 0))::boolean\n    WHEN NOT (SELECT CASE\n        WHEN typed IS NULL THEN value IS NULL\n        WHEN typed::text = value THEN true\n        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'\n    END FROM (SELECT (trimmed.rate)::text AS value, (typed.rate)::numeric AS typed OFFSET 0) AS given)\n        THEN ('rate has a value that does not fit numeric(8,4).' || left(random()::text, 0))::boolean\n    ELSE true\nEND\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "silver"
  name: "rates"
tags:
  - entity_id: "4Nq2THnKThBTYr1RoGQ3_"
    position: 0
    tag_id: "ztAHwAh_qyw3HBq0Go5sO"
    "serdes/meta":
      - id: "4Nq2THnKThBTYr1RoGQ3_"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "PeWY83wFkvFk6uEjdKktP"
    label: "silver_rates"
    model: "Transform"
