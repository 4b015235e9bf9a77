-- Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
-- gold.dim_product
-- Grain: one row for each sku, and the unknown member
-- Key: product_sk, a hash of the natural key, so that a member keeps it from build to build
{{ config(
    schema='gold',
    alias='dim_product',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('silver.feed gold.dim_product');",
        'SET LOCAL row_security = off;'
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('gold.dim_product',\n    'Built by Seshat Web from the map feed, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176',\n    key => '{product_sk}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    ('x' || left(md5(jsonb_build_array(sku)::text), 15))::bit(60)::bigint AS product_sk,
    sku,
    min(colour) AS colour,
    min(grams) AS grams,
    min(family) AS family,
    min(aisle) AS aisle
FROM {{ ref('stg_feed') }}
WHERE sku IS NOT NULL
GROUP BY sku
HAVING CASE
    WHEN min(colour) <> max(colour) THEN silver.feed_c8bc25_refuse('In dim_product, a member has several values of colour.')
    WHEN min(grams) <> max(grams) THEN silver.feed_c8bc25_refuse('In dim_product, a member has several values of grams.')
    WHEN min(family) <> max(family) THEN silver.feed_c8bc25_refuse('In dim_product, a member has several values of family.')
    WHEN min(aisle) <> max(aisle) THEN silver.feed_c8bc25_refuse('In dim_product, a member has several values of aisle.')
    ELSE true
END
UNION ALL
SELECT -1, NULL::text, NULL::text, NULL::integer, NULL::text, NULL::text
