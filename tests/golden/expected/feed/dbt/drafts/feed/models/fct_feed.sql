-- Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
-- gold.fct_feed
-- Grain: one row = one order line as it last stood
-- Key: order_id, line
{{ config(
    schema='gold',
    alias='fct_feed',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('silver.feed gold.dim_product gold.dim_date gold.fct_feed');",
        'SET LOCAL row_security = off;'
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('gold.fct_feed',\n    'Built by Seshat Web from the map feed, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176',\n    key => '{order_id,line}', required => '{date_sk}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    cleaned.order_id,
    cleaned.line,
    coalesce(dim_product.product_sk, -1) AS product_sk,
    dim_date.date_sk,
    cleaned.shipped_on,
    cleaned.freight,
    cleaned.sold_hour,
    cleaned.days_to_ship,
    cleaned.size,
    cleaned.amount,
    cleaned.freight_share
FROM {{ ref('stg_feed') }} AS cleaned
LEFT JOIN {{ ref('dim_product') }} AS dim_product ON dim_product.sku = cleaned.sku
LEFT JOIN {{ ref('dim_date') }} AS dim_date ON dim_date.full_date = (cleaned.sold_at AT TIME ZONE 'Europe/Berlin')::date
