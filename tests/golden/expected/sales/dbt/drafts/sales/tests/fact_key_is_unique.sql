-- Seshat Web draft of sales, revision 3, digest d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387
SELECT count(*) AS copies
FROM {{ ref('fct_sales') }}
GROUP BY receipt_no COLLATE ucs_basic, line_no
HAVING count(*) > 1
