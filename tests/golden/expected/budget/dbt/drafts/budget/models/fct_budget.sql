-- Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
-- gold.fct_budget
-- Grain: one row for each store and month
-- Key: store, month
{{ config(
    schema='gold',
    alias='fct_budget',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('silver.budget gold.dim_store gold.dim_date gold.fct_budget');",
        'SET LOCAL row_security = off;'
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('gold.fct_budget',\n    'Built by Seshat Web from the map budget, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96',\n    key => '{store,month}', required => '{date_sk}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    cleaned.store,
    cleaned.month,
    coalesce(dim_store.store_sk, -1) AS store_sk,
    dim_date.date_sk,
    cleaned.budget
FROM {{ ref('stg_budget') }} AS cleaned
LEFT JOIN {{ ref('dim_store') }} AS dim_store ON dim_store.store = cleaned.store
LEFT JOIN {{ ref('dim_date') }} AS dim_date ON dim_date.full_date = cleaned.month
