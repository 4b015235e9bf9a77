-- Seshat Web draft of sales, revision 3, digest d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(qty), 0), coalesce(sum(total), 0), coalesce(sum(net), 0) FROM {{ ref('stg_sales') }}
    EXCEPT
    SELECT count(*), coalesce(sum(qty), 0), coalesce(sum(total), 0), coalesce(sum(net), 0) FROM {{ ref('fct_sales') }}
) AS gap
HAVING count(*) > 0
