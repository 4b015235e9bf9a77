-- Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(dollars), 0) FROM {{ ref('stg_lines') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(dollars), 0) FROM {{ ref('fct_lines') }}
) AS gap
HAVING count(*) > 0
