-- Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0) FROM {{ ref('stg_orders') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0) FROM {{ ref('fct_orders') }}
) AS gap
HAVING count(*) > 0
