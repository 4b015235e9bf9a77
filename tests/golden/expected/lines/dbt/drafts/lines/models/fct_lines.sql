-- Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
-- gold.fct_lines
-- Grain: one row = one order line
-- Key: order_id, line
{{ config(
    schema='gold',
    alias='fct_lines',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        'CALL pg_temp.lift_forced_row_security(\'silver.lines gold.dim_product gold."dim_calendar" gold.fct_lines\');',
        'SET LOCAL row_security = off;'
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('gold.fct_lines',\n    'Built by Seshat Web from the map lines, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c',\n    key => '{order_id,line}', required => '{date_sk}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    cleaned.order_id,
    cleaned.line,
    coalesce(dim_product.product_sk, -1) AS product_sk,
    dim_calendar.date_sk,
    cleaned.amount,
    cleaned.dollars
FROM {{ ref('stg_lines') }} AS cleaned
LEFT JOIN {{ source('gold', 'dim_product') }} AS dim_product ON dim_product.product_id = cleaned.product_id
LEFT JOIN {{ ref('dim_calendar') }} AS dim_calendar ON dim_calendar.full_date = cleaned.ordered_on
