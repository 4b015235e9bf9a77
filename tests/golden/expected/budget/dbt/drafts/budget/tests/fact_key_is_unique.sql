-- Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
SELECT count(*) AS copies
FROM {{ ref('fct_budget') }}
GROUP BY store COLLATE ucs_basic, month
HAVING count(*) > 1
