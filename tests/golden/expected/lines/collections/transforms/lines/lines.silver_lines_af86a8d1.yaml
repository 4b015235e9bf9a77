# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "silver.lines"
entity_id: "r4ao0YzkBKVCDIA2AvuZu"
description: "Grain: one row = one order line"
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
        native: "SELECT\n    trimmed.order_id,\n    typed.line,\n    trimmed.product_id,\n    typed.amount::numeric(12,2) AS amount,\n    order_row.ordered_on,\n    order_row.rate::numeric(8,4) AS rate,\n    product_row.category,\n    (SELECT CASE WHEN abs(round(value, 2)) < 1e12 THEN value::numeric(14,2) END FROM (SELECT (derived_2.dollars)::numeric AS value OFFSET 0) AS given)::numeric(14,2) AS dollars\n-- OFFSET 0 has each step worked out once for a row, and not at every use.\nFROM bronze.lines AS source\n-- Trim, and make blanks NULL. Tests on text read this step.\nCROSS JOIN LATERAL (\n    SELECT\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.order_id)::text AS value OFFSET 0) AS given) AS order_id,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.line)::text AS value OFFSET 0) AS given) AS line,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.product_code)::text AS value OFFSET 0) AS given) AS product_id,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.amount)::text AS value OFFSET 0) AS given) AS amount\n    OFFSET 0\n) AS trimmed\n-- Numbers in plain spelling.\nCROSS JOIN LATERAL (\n    SELECT\n        (SELECT (SELECT CASE\n            WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN translate(value, '.', '.')\n            WHEN value IS NOT NULL THEN 'not a number'\n        END FROM (SELECT regexp_replace(value,\n            '^([+-]?)0+([0-9])', E'\\\\1\\\\2') AS value OFFSET 0) AS signed) FROM (SELECT (trimmed.line)::text AS value OFFSET 0) AS given) AS line\n    OFFSET 0\n) AS spelled\n-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.\nCROSS JOIN LATERAL (\n    SELECT\n        (SELECT CASE WHEN round(value) BETWEEN -32768 AND 32767 THEN value::smallint END FROM (SELECT ((SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END FROM (SELECT (spelled.line)::text AS value OFFSET 0) AS given))::numeric AS value OFFSET 0) AS given) AS line,\n        (SELECT CASE WHEN abs(round(value, 2)) < 1e10 THEN value::numeric(12,2) END FROM (SELECT ((SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END FROM (SELECT (trimmed.amount)::text AS value OFFSET 0) AS given))::numeric AS value OFFSET 0) AS given) AS amount\n    OFFSET 0\n) AS typed\n-- The matching row of purchases.\nLEFT JOIN silver.purchases AS order_row ON order_row.order_id = trimmed.order_id\n-- The matching row of products.\nLEFT JOIN silver.products AS product_row ON product_row.product_id = trimmed.product_id\n-- Formulas and groupings.\nCROSS JOIN LATERAL (\n    SELECT\n        typed.amount * order_row.rate::numeric(8,4) AS dollars\n    OFFSET 0\n) AS derived_2\nWHERE CASE\n    WHEN EXISTS (\n        SELECT FROM silver.purchases AS other\n        WHERE order_id IS NOT NULL\n        GROUP BY order_id\n        HAVING count(*) > 1\n    ) THEN ('Several rows of silver.purchases have the same order_id, so none can be looked up. Mend the source of purchases, or filter them out in its map.' || left(random()::text, 0))::boolean\n    WHEN EXISTS (\n        SELECT FROM silver.products AS other\n        WHERE product_id IS NOT NULL\n        GROUP BY product_id\n        HAVING count(*) > 1\n    ) THEN ('Several rows of silver.products have the same product_id, so none can be looked up. Mend the source of products, or filter them out in its map.' || left(random()::text, 0))::boolean\n    -- Lookup order drops the rows that have no match.\n    WHEN order_row.order_id IS NULL THEN false\n    -- In a row that stays, every value must be one that the map provides for.\n    WHEN NOT (SELECT CASE\n        WHEN typed IS NULL THEN value IS NULL\n        WHEN typed::text = value THEN true\n        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'\n    END FROM (SELECT (spelled.line)::text AS value, (typed.line)::numeric AS typed OFFSET 0) AS given)\n        THEN ('line has a value that does not fit smallint.' || left(random()::text, 0))::boolean\n    WHEN NOT (SELECT CASE\n        WHEN typed IS NULL THEN value IS NULL\n        WHEN typed::text = value THEN true\n        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'\n    END FROM (SELECT (trimmed.amount)::text AS value, (typed.amount)::numeric AS typed OFFSET 0) AS given)\n        THEN ('amount has a value that does not fit numeric(12,2).' || left(random()::text, 0))::boolean\n    WHEN derived_2.dollars IS NOT NULL AND (SELECT CASE WHEN abs(round(value, 2)) < 1e12 THEN value::numeric(14,2) END FROM (SELECT (derived_2.dollars)::numeric AS value OFFSET 0) AS given) IS NULL\n        THEN ('dollars has a value that does not fit numeric(14,2).' || left(random()::text, 0))::boolean\n    ELSE true\nEND\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "silver"
  name: "lines"
tags:
  - entity_id: "dzWLWVJr73t1Qr5ZF8M8v"
    position: 0
    tag_id: "NXeb0Z-PmzTl98yJ0Gt8t"
    "serdes/meta":
      - id: "dzWLWVJr73t1Qr5ZF8M8v"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "r4ao0YzkBKVCDIA2AvuZu"
    label: "silver_lines"
    model: "Transform"
