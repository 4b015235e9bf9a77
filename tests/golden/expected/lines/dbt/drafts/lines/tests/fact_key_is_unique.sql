-- Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
SELECT count(*) AS copies
FROM {{ ref('fct_lines') }}
GROUP BY order_id COLLATE ucs_basic, line
HAVING count(*) > 1
