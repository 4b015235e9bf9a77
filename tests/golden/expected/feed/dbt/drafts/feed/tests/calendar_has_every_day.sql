-- Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
SELECT *
FROM (
    SELECT coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0) AS missing_days
    FROM {{ ref('dim_date') }}
) AS calendar
WHERE missing_days > 0
