-- Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
-- gold.fct_purchases
-- Grain: one row = one order
-- Key: order_id
{{ config(
    schema='gold',
    alias='fct_purchases',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        'CALL pg_temp.lift_forced_row_security(\'silver.purchases gold."dim_calendar" gold.fct_purchases\');',
        'SET LOCAL row_security = off;'
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('gold.fct_purchases',\n    'Built by Seshat Web from the map purchases, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd',\n    key => '{order_id}', required => '{date_sk}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    cleaned.order_id,
    dim_calendar.date_sk,
    cleaned.currency,
    cleaned.freight
FROM {{ ref('stg_purchases') }} AS cleaned
LEFT JOIN {{ ref('dim_calendar') }} AS dim_calendar ON dim_calendar.full_date = cleaned.ordered_on
