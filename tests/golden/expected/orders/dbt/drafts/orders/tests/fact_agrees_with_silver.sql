-- Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0) FROM {{ ref('stg_orders') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0) FROM {{ ref('fct_orders') }}
) AS gap
HAVING count(*) > 0
