-- Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
-- gold.dim_product
-- Grain: one row for each product_id, and the unknown member
-- Key: product_sk, a hash of the natural key, so that a member keeps it from build to build
{{ config(
    schema='gold',
    alias='dim_product',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('silver.products gold.dim_product');",
        'SET LOCAL row_security = off;'
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('gold.dim_product',\n    'Built by Seshat Web from the map products, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920',\n    key => '{product_sk}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    ('x' || left(md5(jsonb_build_array(product_id)::text), 15))::bit(60)::bigint AS product_sk,
    product_id,
    min(product_name) AS product_name,
    min(category) AS category
FROM {{ ref('stg_products') }}
WHERE product_id IS NOT NULL
GROUP BY product_id
HAVING CASE
    WHEN min(product_name) <> max(product_name) THEN silver.products_0a3e27_refuse('In dim_product, a member has several values of product_name.')
    WHEN min(category) <> max(category) THEN silver.products_0a3e27_refuse('In dim_product, a member has several values of category.')
    ELSE true
END
UNION ALL
SELECT -1, NULL::text, NULL::text, NULL::text
