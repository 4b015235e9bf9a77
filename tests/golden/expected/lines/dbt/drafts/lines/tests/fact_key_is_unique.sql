-- Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
SELECT count(*) AS copies
FROM {{ ref('fct_lines') }}
GROUP BY order_id COLLATE ucs_basic, line
HAVING count(*) > 1
