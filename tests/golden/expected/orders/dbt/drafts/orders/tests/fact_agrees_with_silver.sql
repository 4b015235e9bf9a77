-- Seshat Web draft of orders, revision 3, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0) FROM {{ ref('stg_orders') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0) FROM {{ ref('fct_orders') }}
) AS gap
HAVING count(*) > 0
