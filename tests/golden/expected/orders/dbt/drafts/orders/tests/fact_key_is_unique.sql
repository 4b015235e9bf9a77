-- Seshat Web draft of orders, revision 3, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384
SELECT count(*) AS copies
FROM {{ ref('fct_orders') }}
GROUP BY order_id, line_number
HAVING count(*) > 1
