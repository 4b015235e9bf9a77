-- Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(freight_share), 0) FROM {{ ref('stg_feed') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(freight_share), 0) FROM {{ ref('fct_feed') }}
) AS gap
HAVING count(*) > 0
