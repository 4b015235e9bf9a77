-- Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
SELECT count(*) AS copies
FROM {{ ref('fct_lines') }}
GROUP BY order_id COLLATE ucs_basic, line
HAVING count(*) > 1
