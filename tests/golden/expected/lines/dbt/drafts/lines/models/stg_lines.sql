-- Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
-- silver.lines
-- Grain: one row = one order line
-- Key: order_id, line
{{ config(
    schema='silver',
    alias='lines',
    pre_hook=[
        'SET LOCAL jit = off',
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('bronze.lines silver.purchases silver.products silver.lines');",
        "DO $$ BEGIN IF row_security_active(to_regclass(format('%I.%I', 'bronze', 'lines'))) THEN\n    RAISE WARNING 'Row security may hide rows of the source from this role, and so from silver.';\nEND IF; END $$;",
        "DO $$ BEGIN\n    IF row_security_active('silver.purchases') THEN\n        RAISE EXCEPTION 'Nothing was changed, because row security may hide rows of silver.purchases from this role.'\n            USING HINT = 'Deploy as the role that owns that table.';\n    END IF;\nEND $$;",
        "DO $$ BEGIN\n    IF row_security_active('silver.products') THEN\n        RAISE EXCEPTION 'Nothing was changed, because row security may hide rows of silver.products from this role.'\n            USING HINT = 'Deploy as the role that owns that table.';\n    END IF;\nEND $$;"
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('silver.lines',\n    'Built by Seshat Web from the map lines, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c',\n    key => '{order_id,line}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    trimmed.order_id,
    typed.line,
    trimmed.product_id,
    typed.amount::numeric(12,2) AS amount,
    order_row.ordered_on,
    order_row.rate::numeric(8,4) AS rate,
    product_row.category,
    silver.lines_5ea44c_as_numeric_14_2(derived_2.dollars)::numeric(14,2) AS dollars
-- OFFSET 0 has each step worked out once for a row, and not at every use.
FROM {{ source('bronze', 'landed') }} AS source
-- Trim, and make blanks NULL. Tests on text read this step.
CROSS JOIN LATERAL (
    SELECT
        silver.lines_5ea44c_trimmed(source.order_id) AS order_id,
        silver.lines_5ea44c_trimmed(source.line) AS line,
        silver.lines_5ea44c_trimmed(source.product_code) AS product_id,
        silver.lines_5ea44c_trimmed(source.amount) AS amount
    OFFSET 0
) AS trimmed
-- Numbers in plain spelling.
CROSS JOIN LATERAL (
    SELECT
        silver.lines_5ea44c_respelled(trimmed.line) AS line
    OFFSET 0
) AS spelled
-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
CROSS JOIN LATERAL (
    SELECT
        silver.lines_5ea44c_as_smallint(silver.lines_5ea44c_as_number(spelled.line)) AS line,
        silver.lines_5ea44c_as_numeric_12_2(silver.lines_5ea44c_as_number(trimmed.amount)) AS amount
    OFFSET 0
) AS typed
-- The matching row of purchases.
LEFT JOIN {{ source('silver', 'purchases') }} AS order_row ON order_row.order_id = trimmed.order_id
-- The matching row of products.
LEFT JOIN {{ source('silver', 'products') }} AS product_row ON product_row.product_id = trimmed.product_id
-- Formulas and groupings.
CROSS JOIN LATERAL (
    SELECT
        typed.amount * order_row.rate::numeric(8,4) AS dollars
    OFFSET 0
) AS derived_2
WHERE CASE
    WHEN EXISTS (
        SELECT FROM {{ source('silver', 'purchases') }} AS other
        WHERE order_id IS NOT NULL
        GROUP BY order_id
        HAVING count(*) > 1
    ) THEN silver.lines_5ea44c_refuse('Several rows of silver.purchases have the same order_id, so none can be looked up. Mend the source of purchases, or filter them out in its map.')
    WHEN EXISTS (
        SELECT FROM {{ source('silver', 'products') }} AS other
        WHERE product_id IS NOT NULL
        GROUP BY product_id
        HAVING count(*) > 1
    ) THEN silver.lines_5ea44c_refuse('Several rows of silver.products have the same product_id, so none can be looked up. Mend the source of products, or filter them out in its map.')
    -- Lookup order drops the rows that have no match.
    WHEN order_row.order_id IS NULL THEN false
    -- In a row that stays, every value must be one that the map provides for.
    WHEN NOT silver.lines_5ea44c_is_exact(spelled.line, typed.line)
        THEN silver.lines_5ea44c_refuse('line has a value that does not fit smallint.')
    WHEN NOT silver.lines_5ea44c_is_exact(trimmed.amount, typed.amount)
        THEN silver.lines_5ea44c_refuse('amount has a value that does not fit numeric(12,2).')
    WHEN derived_2.dollars IS NOT NULL AND silver.lines_5ea44c_as_numeric_14_2(derived_2.dollars) IS NULL
        THEN silver.lines_5ea44c_refuse('dollars has a value that does not fit numeric(14,2).')
    ELSE true
END
