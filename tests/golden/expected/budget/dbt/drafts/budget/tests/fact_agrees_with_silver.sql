-- Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(budget), 0) FROM {{ ref('stg_budget') }}
    EXCEPT
    SELECT count(*), coalesce(sum(budget), 0) FROM {{ ref('fct_budget') }}
) AS gap
HAVING count(*) > 0
