-- Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
-- silver.budget
-- Grain: one row for each store and month
-- Key: store, month
{{ config(
    schema='silver',
    alias='budget',
    pre_hook=[
        'SET LOCAL jit = off',
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('bronze.budget silver.budget');",
        "DO $$ BEGIN IF row_security_active(to_regclass(format('%I.%I', 'bronze', 'budget'))) THEN\n    RAISE WARNING 'Row security may hide rows of the source from this role, and so from silver.';\nEND IF; END $$;"
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('silver.budget',\n    'Built by Seshat Web from the map budget, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96',\n    key => '{store,month}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    cleaned.store,
    typed.month,
    typed.budget::numeric(12,2) AS budget
-- OFFSET 0 has each step worked out once for a row, and not at every use.
FROM (
    -- Each cell that is not blank becomes a row.
    SELECT source.store, source.total, cell.month, cell.budget
    FROM {{ source('bronze', 'landed') }} AS source,
    LATERAL (VALUES
        ('Jan-24', source.jan_24),
        ('Feb-24', source.feb_24),
        ('Mar-24', source.mar_24)
    ) AS cell (month, budget)
    WHERE silver.budget_0af96a_trimmed(cell.budget) IS NOT NULL
    OFFSET 0
) AS source,
-- Trim, and make blanks NULL. Tests on text read this step.
LATERAL (
    SELECT
        silver.budget_0af96a_trimmed(source.store) AS store,
        silver.budget_0af96a_trimmed(source.month) AS month,
        silver.budget_0af96a_trimmed(source.budget) AS budget
    OFFSET 0
) AS trimmed,
-- Null tokens, remaps and letter case.
LATERAL (
    SELECT
        CASE trimmed.store WHEN 'Nord' THEN 'North' WHEN '?' THEN NULL ELSE trimmed.store END AS store
    OFFSET 0
) AS cleaned,
-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
LATERAL (
    SELECT
        silver.budget_0af96a_read_date(trimmed.month) AS month,
        silver.budget_0af96a_as_numeric_12_2(silver.budget_0af96a_as_number(trimmed.budget)) AS budget
    OFFSET 0
) AS typed
WHERE CASE
    WHEN EXISTS (
        SELECT FROM pg_attribute
        WHERE attrelid = to_regclass(E'\u0022bronze\u0022.\u0022budget\u0022') AND attnum > 0 AND NOT attisdropped
            AND attname !~ E'^_+\u005ba-z\u005d' AND attname::text NOT IN ('store', 'jan_24', 'feb_24', 'mar_24', 'total')
    )
        THEN silver.budget_0af96a_refuse('The source has a new column, which the map may need to unpivot. Revise the map.')
    -- In a row that stays, every value must be one that the map provides for.
    WHEN trimmed.month IS NOT NULL AND typed.month IS NULL
        THEN silver.budget_0af96a_refuse('month has a value that does not fit date.')
    WHEN NOT silver.budget_0af96a_is_exact(trimmed.budget, typed.budget)
        THEN silver.budget_0af96a_refuse('budget has a value that does not fit numeric(12,2).')
    ELSE true
END
