# Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
name: "gold.dim_rate"
entity_id: "ff7kAcW67_uwwwGl9_ouZ"
description: "Grain: one row for each currency, valid_from, and the unknown member"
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
        native: "SELECT\n    ('x' || left(md5(jsonb_build_array(currency, valid_from)::text), 15))::bit(60)::bigint AS rate_sk,\n    currency, valid_from,\n    min(rate)::numeric(8,4) AS rate\nFROM silver.rates\nWHERE currency IS NOT NULL\nGROUP BY currency, valid_from\nHAVING CASE\n    WHEN min(rate) <> max(rate) THEN ('In dim_rate, a member has several values of rate.' || left(random()::text, 0))::boolean\n    ELSE true\nEND\nUNION ALL\nSELECT -1, NULL::text, NULL::date, NULL::numeric(8,4)\n"
target:
  database: "Warehouse"
  type: "table"
  schema: "gold"
  name: "dim_rate"
tags:
  - entity_id: "4Ae5YBFG_WtBcAjSLrTad"
    position: 0
    tag_id: "ztAHwAh_qyw3HBq0Go5sO"
    "serdes/meta":
      - id: "4Ae5YBFG_WtBcAjSLrTad"
        model: "TransformTransformTag"
"serdes/meta":
  - id: "ff7kAcW67_uwwwGl9_ouZ"
    label: "gold_dim_rate"
    model: "Transform"
