-- Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
SELECT *
FROM (
    SELECT coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0) AS missing_days
    FROM {{ ref('dim_day') }}
) AS calendar
WHERE missing_days > 0
