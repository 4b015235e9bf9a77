-- Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
SELECT count(*) AS copies
FROM {{ ref('fct_feed') }}
GROUP BY order_id, line
HAVING count(*) > 1
