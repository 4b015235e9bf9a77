-- Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
SELECT *
FROM (
    SELECT coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0) AS missing_days
    FROM {{ ref('dim_date') }}
) AS calendar
WHERE missing_days > 0
