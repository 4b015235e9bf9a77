-- Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
-- silver.products
-- Grain: one row = one product
-- Key: product_id
{{ config(
    schema='silver',
    alias='products',
    pre_hook=[
        'SET LOCAL jit = off',
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('bronze.products silver.products');",
        "DO $$ BEGIN IF row_security_active(to_regclass(format('%I.%I', 'bronze', 'products'))) THEN\n    RAISE WARNING 'Row security may hide rows of the source from this role, and so from silver.';\nEND IF; END $$;"
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('silver.products',\n    'Built by Seshat Web from the map products, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920',\n    key => '{product_id}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    trimmed.product_id,
    trimmed.product_name,
    trimmed.category
-- OFFSET 0 has each step worked out once for a row, and not at every use.
FROM {{ source('bronze', 'landed') }} AS source,
-- Trim, and make blanks NULL. Tests on text read this step.
LATERAL (
    SELECT
        silver.products_0a3e27_trimmed(source.code) AS product_id,
        silver.products_0a3e27_trimmed(source.name) AS product_name,
        silver.products_0a3e27_trimmed(source.category) AS category
    OFFSET 0
) AS trimmed
