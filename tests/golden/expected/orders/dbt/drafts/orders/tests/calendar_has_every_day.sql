-- Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
SELECT *
FROM (
    SELECT coalesce(max(full_date) - min(full_date) + 1 - count(DISTINCT full_date), 0) AS missing_days
    FROM {{ ref('dim_day') }}
) AS calendar
WHERE missing_days > 0
