-- Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
SELECT count(*) AS copies
FROM {{ ref('stg_feed') }}
GROUP BY order_id, line
HAVING count(*) > 1
