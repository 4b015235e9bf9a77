-- Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
SELECT count(*) AS copies
FROM {{ ref('fct_feed') }}
GROUP BY order_id, line
HAVING count(*) > 1
