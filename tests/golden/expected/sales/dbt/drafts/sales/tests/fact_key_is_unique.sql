-- Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
SELECT count(*) AS copies
FROM {{ ref('fct_sales') }}
GROUP BY receipt_no COLLATE ucs_basic, line_no
HAVING count(*) > 1
