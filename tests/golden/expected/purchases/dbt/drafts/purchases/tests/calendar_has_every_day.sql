-- Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
SELECT *
FROM (
    SELECT coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0) AS missing_days
    FROM {{ ref('dim_calendar') }}
) AS calendar
WHERE missing_days > 0
