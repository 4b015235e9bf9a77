-- Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(freight_share), 0) FROM {{ ref('stg_feed') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(freight_share), 0) FROM {{ ref('fct_feed') }}
) AS gap
HAVING count(*) > 0
