# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "silver.budget"
entity_id: "oiSERg9mIutgWpwWU4Ras"
description: "Grain: one row for each store and month"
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
        native: "SELECT\n    cleaned.store,\n    typed.month,\n    typed.budget::numeric(12,2) AS budget\n-- OFFSET 0 has each step worked out once for a row, and not at every use.\nFROM (\n    -- Each cell that is not blank becomes a row.\n    SELECT source.store, source.total, cell.month, cell.budget\n    FROM bronze.budget AS source,\n    LATERAL (VALUES\n        ('Jan-24', source.jan_24),\n        ('Feb-24', source.feb_24),\n        ('Mar-24', source.mar_24)\n    ) AS cell (month, budget)\n    WHERE (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (cell.budget)::text AS value OFFSET 0) AS given) IS NOT NULL\n    OFFSET 0\n) AS source,\n-- Trim, and make blanks NULL. Tests on text read this step.\nLATERAL (\n    SELECT\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.store)::text AS value OFFSET 0) AS given) AS store,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.month)::text AS value OFFSET 0) AS given) AS month,\n        (SELECT nullif(btrim(value, E' \\t\\r\\n\\u00a0'), '') FROM (SELECT (source.budget)::text AS value OFFSET 0) AS given) AS budget\n    OFFSET 0\n) AS trimmed,\n-- Null tokens, remaps and letter case.\nLATERAL (\n    SELECT\n        CASE trimmed.store WHEN 'Nord' THEN 'North' WHEN '?' THEN NULL ELSE trimmed.store END AS store\n    OFFSET 0\n) AS cleaned,\n-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.\nLATERAL (\n    SELECT\n        (SELECT (\n            SELECT ((SELECT CASE\n                WHEN y < 1 OR m NOT BETWEEN 1 AND 12 OR d < 1 THEN NULL\n                WHEN d <= 28 OR extract(month FROM make_date(y, m, 1) + (d - 1)) = m THEN make_date(y, m, d)\n            END FROM (SELECT (1969 + (part[2]::integer + 31) % 100)::integer AS y, (('{\"jan\": 1, \"janv\": 1, \"ene\": 1, \"gen\": 1, \"feb\": 2, \"febr\": 2, \"fev\": 2, \"fevr\": 2, \"mar\": 3, \"marz\": 3, \"mars\": 3, \"mrz\": 3, \"mrt\": 3, \"apr\": 4, \"avr\": 4, \"abr\": 4, \"may\": 5, \"mai\": 5, \"mag\": 5, \"mei\": 5, \"jun\": 6, \"june\": 6, \"juni\": 6, \"juin\": 6, \"giu\": 6, \"jul\": 7, \"july\": 7, \"juli\": 7, \"juil\": 7, \"juill\": 7, \"lug\": 7, \"aug\": 8, \"aout\": 8, \"ago\": 8, \"sep\": 9, \"sept\": 9, \"set\": 9, \"oct\": 10, \"okt\": 10, \"out\": 10, \"ott\": 10, \"nov\": 11, \"dec\": 12, \"dez\": 12, \"dic\": 12}'::jsonb ->> translate(lower(part[1] COLLATE ucs_basic), 'ÄÇÉÛäçéû.', 'aceuaceu'))::integer)::integer AS m, (1)::integer AS d OFFSET 0) AS given))::date\n            FROM (SELECT regexp_match(value, E'^([A-Za-zÄÇÉÛäçéû]{3,5}[.]?)\\\\-([0-9]{2})$') AS part OFFSET 0) AS found\n            WHERE part IS NOT NULL\n        ) FROM (SELECT (trimmed.month)::text AS value OFFSET 0) AS given) AS month,\n        (SELECT CASE WHEN abs(round(value, 2)) < 1e10 THEN value::numeric(12,2) END FROM (SELECT ((SELECT CASE WHEN value ~ '^[+-]?(([0-9]+)([.][0-9]*)?|[.][0-9]+)([eE][+-][0-9]{1,3})?$' THEN value::numeric END FROM (SELECT (trimmed.budget)::text AS value OFFSET 0) AS given))::numeric AS value OFFSET 0) AS given) AS budget\n    OFFSET 0\n) AS typed\nWHERE CASE\n    WHEN EXISTS (\n        SELECT FROM pg_attribute\n        WHERE attrelid = to_regclass(E'\\u0022bronze\\u0022.\\u0022budget\\u0022') AND attnum > 0 AND NOT attisdropped\n            AND attname !~ E'^_+\\u005ba-z\\u005d' AND attname::text NOT IN ('store', 'jan_24', 'feb_24', 'mar_24', 'total')\n    )\n        THEN ('The source has a new column, which the map may need to unpivot. Revise the map.' || left(random()::text, 0))::boolean\n    -- In a row that stays, every value must be one that the map provides for.\n    WHEN trimmed.month IS NOT NULL AND typed.month IS NULL\n        THEN ('month has a value that does not fit date.' || left(random()::text, 0))::boolean\n    WHEN NOT (SELECT CASE\n        WHEN typed IS NULL THEN value IS NULL\n        WHEN typed::text = value THEN true\n        ELSE typed = value::numeric AND value !~ '^[+-]?0[0-9]'\n    END FROM (SELECT (trimmed.budget)::text AS value, (typed.budget)::numeric AS typed OFFSET 0) AS given)\n        THEN ('budget has a value that does not fit numeric(12,2).' || left(random()::text, 0))::boolean\n    ELSE true\nEND\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "silver"
  name: "budget"
tags:
  - entity_id: "WbhEZHDfMqrKI_Tr2nrq2"
    position: 0
    tag_id: "xe3ergdvO7L5ifGuQ9x1K"
    "serdes/meta":
      - id: "WbhEZHDfMqrKI_Tr2nrq2"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "oiSERg9mIutgWpwWU4Ras"
    label: "silver_budget"
    model: "Transform"
