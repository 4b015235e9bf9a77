-- Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
SELECT *
FROM (
    SELECT coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0) AS missing_days
    FROM {{ ref('dim_calendar') }}
) AS calendar
WHERE missing_days > 0
