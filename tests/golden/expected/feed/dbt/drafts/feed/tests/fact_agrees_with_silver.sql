-- Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(freight_share), 0) FROM {{ ref('stg_feed') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(freight_share), 0) FROM {{ ref('fct_feed') }}
) AS gap
HAVING count(*) > 0
