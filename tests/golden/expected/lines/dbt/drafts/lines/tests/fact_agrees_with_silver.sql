-- Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
-- The fact has silver's count of rows, and its total of each measure.
SELECT count(*)
FROM (
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(dollars), 0) FROM {{ ref('stg_lines') }}
    EXCEPT
    SELECT count(*), coalesce(sum(amount), 0), coalesce(sum(dollars), 0) FROM {{ ref('fct_lines') }}
) AS gap
HAVING count(*) > 0
