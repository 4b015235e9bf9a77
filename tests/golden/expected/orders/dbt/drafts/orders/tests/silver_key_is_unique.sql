-- Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
SELECT count(*) AS copies
FROM {{ ref('stg_orders') }}
GROUP BY order_id, line_number
HAVING count(*) > 1
