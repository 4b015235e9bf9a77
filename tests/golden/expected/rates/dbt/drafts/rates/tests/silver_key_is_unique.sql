-- Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
SELECT count(*) AS copies
FROM {{ ref('stg_rates') }}
GROUP BY currency COLLATE ucs_basic, valid_from
HAVING count(*) > 1
