-- Seshat Web draft of purchases, revision 3, digest d0a0cc11a3cd60cd09910cc4383a8f34a25b6ef41e81b1fc1f89dacadeb85383
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(freight), 0) FROM {{ ref('stg_purchases') }}
    EXCEPT
    SELECT count(*), coalesce(sum(freight), 0) FROM {{ ref('fct_purchases') }}
) AS gap
HAVING count(*) > 0
