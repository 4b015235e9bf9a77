-- Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(dollars), 0) FROM {{ ref('stg_lines') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(dollars), 0) FROM {{ ref('fct_lines') }}
) AS gap
HAVING count(*) > 0
