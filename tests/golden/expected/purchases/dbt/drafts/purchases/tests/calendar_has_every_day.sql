-- Seshat Web draft of purchases, revision 3, digest d0a0cc11a3cd60cd09910cc4383a8f34a25b6ef41e81b1fc1f89dacadeb85383
SELECT *
FROM (
    SELECT coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0) AS missing_days
    FROM {{ ref('dim_calendar') }}
) AS calendar
WHERE missing_days > 0
