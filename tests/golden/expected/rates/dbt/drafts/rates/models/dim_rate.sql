-- Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
-- gold.dim_rate
-- Grain: one row for each currency, valid_from, and the unknown member
-- Key: rate_sk, a hash of the natural key, so that a member keeps it from build to build
{{ config(
    schema='gold',
    alias='dim_rate',
    pre_hook=[
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('silver.rates gold.dim_rate');",
        'SET LOCAL row_security = off;'
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('gold.dim_rate',\n    'Built by Seshat Web from the map rates, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff',\n    key => '{rate_sk}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    ('x' || left(md5(jsonb_build_array(currency, valid_from)::text), 15))::bit(60)::bigint AS rate_sk,
    currency, valid_from,
    min(rate)::numeric(8,4) AS rate
FROM {{ ref('stg_rates') }}
WHERE currency IS NOT NULL
GROUP BY currency, valid_from
HAVING CASE
    WHEN min(rate) <> max(rate) THEN silver.rates_ff24aa_refuse('In dim_rate, a member has several values of rate.')
    ELSE true
END
UNION ALL
SELECT -1, NULL::text, NULL::date, NULL::numeric(8,4)
