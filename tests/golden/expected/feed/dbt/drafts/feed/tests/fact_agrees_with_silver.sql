-- Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(freight_share), 0) FROM {{ ref('stg_feed') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(freight_share), 0) FROM {{ ref('fct_feed') }}
) AS gap
HAVING count(*) > 0
