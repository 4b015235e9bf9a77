-- Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
SELECT *
FROM (
    SELECT coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0) AS missing_days
    FROM {{ ref('dim_calendar') }}
) AS calendar
WHERE missing_days > 0
