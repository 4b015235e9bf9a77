-- Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(qty), 0), coalesce(sum(total), 0), coalesce(sum(net), 0) FROM {{ ref('stg_sales') }}
    EXCEPT
    SELECT count(*), coalesce(sum(qty), 0), coalesce(sum(total), 0), coalesce(sum(net), 0) FROM {{ ref('fct_sales') }}
) AS gap
HAVING count(*) > 0
