-- Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
-- silver.rates
-- Grain: one row = one rate from one day on
-- Key: currency, valid_from
{{ config(
    schema='silver',
    alias='rates',
    pre_hook=[
        'SET LOCAL jit = off',
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('bronze.rates silver.rates');",
        "DO $$ BEGIN IF row_security_active(to_regclass(format('%I.%I', 'bronze', 'rates'))) THEN\n    RAISE WARNING 'Row security may hide rows of the source from this role, and so from silver.';\nEND IF; END $$;"
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('silver.rates',\n    'Built by Seshat Web from the map rates, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff',\n    key => '{currency,valid_from}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    trimmed.currency,
    typed.valid_from,
    typed.rate::numeric(8,4) AS rate
-- OFFSET 0 has each step worked out once for a row, and not at every use.
FROM {{ source('bronze', 'landed') }} AS source,
-- Trim, and make blanks NULL. Tests on text read this step.
LATERAL (
    SELECT
        silver.rates_ff24aa_trimmed(source.currency) AS currency,
        silver.rates_ff24aa_trimmed(source.since) AS valid_from,
        silver.rates_ff24aa_trimmed(source.rate) AS rate
    OFFSET 0
) AS trimmed,
-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
LATERAL (
    SELECT
        silver.rates_ff24aa_as_date(trimmed.valid_from) AS valid_from,
        silver.rates_ff24aa_as_numeric_8_4(silver.rates_ff24aa_as_number(trimmed.rate)) AS rate
    OFFSET 0
) AS typed
WHERE CASE
    -- In a row that stays, every value must be one that the map provides for.
    WHEN trimmed.valid_from IS NOT NULL AND typed.valid_from IS NULL
        THEN silver.rates_ff24aa_refuse('valid_from has a value that does not fit date.')
    WHEN NOT silver.rates_ff24aa_is_exact(trimmed.rate, typed.rate)
        THEN silver.rates_ff24aa_refuse('rate has a value that does not fit numeric(8,4).')
    ELSE true
END
