-- Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
SELECT count(*) AS copies
FROM {{ ref('stg_feed') }}
GROUP BY order_id, line
HAVING count(*) > 1
