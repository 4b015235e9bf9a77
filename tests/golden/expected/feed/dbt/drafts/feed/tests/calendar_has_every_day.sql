-- Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
SELECT *
FROM (
    SELECT coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0) AS missing_days
    FROM {{ ref('dim_date') }}
) AS calendar
WHERE missing_days > 0
