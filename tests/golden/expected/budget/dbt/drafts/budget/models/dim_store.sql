-- Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
-- gold.dim_store
-- Grain: one row for each store, and the unknown member
-- Key: store_sk, a hash of the natural key, so that a member keeps it from build to build
{{ config(
    schema='gold',
    alias='dim_store',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('silver.budget gold.dim_store');",
        'SET LOCAL row_security = off;'
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('gold.dim_store',\n    'Built by Seshat Web from the map budget, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96',\n    key => '{store_sk}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    ('x' || left(md5(jsonb_build_array(store)::text), 15))::bit(60)::bigint AS store_sk,
    store
FROM {{ ref('stg_budget') }}
WHERE store IS NOT NULL
GROUP BY store
UNION ALL
SELECT -1, NULL::text
