-- Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(freight), 0) FROM {{ ref('stg_purchases') }}
    EXCEPT
    SELECT count(*), coalesce(sum(freight), 0) FROM {{ ref('fct_purchases') }}
) AS gap
HAVING count(*) > 0
