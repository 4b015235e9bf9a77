-- Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
-- silver.purchases
-- Grain: one row = one order
-- Key: order_id
{{ config(
    schema='silver',
    alias='purchases',
    pre_hook=[
        'SET LOCAL jit = off',
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('bronze.purchases silver.rates silver.purchases');",
        "DO $$ BEGIN IF row_security_active(to_regclass(format('%I.%I', 'bronze', 'purchases'))) THEN\n    RAISE WARNING 'Row security may hide rows of the source from this role, and so from silver.';\nEND IF; END $$;",
        "DO $$ BEGIN\n    IF row_security_active('silver.rates') THEN\n        RAISE EXCEPTION 'Nothing was changed, because row security may hide rows of silver.rates from this role.'\n            USING HINT = 'Deploy as the role that owns that table.';\n    END IF;\nEND $$;"
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('silver.purchases',\n    'Built by Seshat Web from the map purchases, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd',\n    key => '{order_id}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    trimmed.order_id,
    typed.ordered_on,
    trimmed.currency,
    typed.freight::numeric(12,2) AS freight,
    fx_row.rate::numeric(8,4) AS rate
-- OFFSET 0 has each step worked out once for a row, and not at every use.
FROM {{ source('bronze', 'landed') }} AS source
-- Trim, and make blanks NULL. Tests on text read this step.
CROSS JOIN LATERAL (
    SELECT
        silver.purchases_a95636_trimmed(source.order_id) AS order_id,
        silver.purchases_a95636_trimmed(source.ordered_on) AS ordered_on,
        silver.purchases_a95636_trimmed(source.currency) AS currency,
        silver.purchases_a95636_trimmed(source.freight) AS freight
    OFFSET 0
) AS trimmed
-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
CROSS JOIN LATERAL (
    SELECT
        silver.purchases_a95636_as_date(trimmed.ordered_on) AS ordered_on,
        silver.purchases_a95636_as_numeric_12_2(silver.purchases_a95636_as_number(trimmed.freight)) AS freight
    OFFSET 0
) AS typed
-- The matching rows of rates, as their values of valid_from in order.
LEFT JOIN (
    SELECT
        currency,
        array_agg(valid_from::timestamp ORDER BY valid_from::timestamp) AS _starts
    FROM {{ source('silver', 'rates') }}
    WHERE valid_from IS NOT NULL
    GROUP BY currency
) AS fx_history ON fx_history.currency = trimmed.currency
-- The latest that is not after ours. width_bucket finds its place by a binary search.
CROSS JOIN LATERAL (
    SELECT fx_history._starts[place] AS start
    FROM (SELECT width_bucket(typed.ordered_on::timestamp, fx_history._starts) AS place) AS found
    OFFSET 0
) AS fx_period
LEFT JOIN {{ source('silver', 'rates') }} AS fx_row ON fx_row.currency = trimmed.currency
    AND fx_row.valid_from::timestamp = fx_period.start
WHERE CASE
    WHEN EXISTS (
        SELECT FROM {{ source('silver', 'rates') }} AS other
        WHERE currency IS NOT NULL AND valid_from IS NOT NULL
        GROUP BY currency, valid_from
        HAVING count(*) > 1
    ) THEN silver.purchases_a95636_refuse('Several rows of silver.rates have the same currency and valid_from, so none can be looked up. Mend the source of rates, or filter them out in its map.')
    -- In a row that stays, every value must be one that the map provides for.
    WHEN trimmed.ordered_on IS NOT NULL AND typed.ordered_on IS NULL
        THEN silver.purchases_a95636_refuse('ordered_on has a value that does not fit date.')
    WHEN NOT silver.purchases_a95636_is_exact(trimmed.freight, typed.freight)
        THEN silver.purchases_a95636_refuse('freight has a value that does not fit numeric(12,2).')
    -- A row that stays must have its match.
    WHEN fx_row.currency IS NULL
        THEN silver.purchases_a95636_refuse('Lookup fx finds no match in silver.rates for a row. Deploy rates with its newest rows first, or have the map keep or drop such rows.')
    ELSE true
END
