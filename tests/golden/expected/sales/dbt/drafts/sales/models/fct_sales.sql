-- Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
-- gold.fct_sales
-- Grain: one row = one receipt line
-- Key: receipt_no, line_no
{{ config(
    schema='gold',
    alias='fct_sales',
    post_hook=['ALTER TABLE {{ this }} ADD PRIMARY KEY (receipt_no, line_no)', "COMMENT ON TABLE {{ this }} IS 'Built by Seshat Web from the map sales, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea'", 'ANALYZE {{ this }}']
) }}

SELECT
    cleaned.fct_sales_sk,
    cleaned.receipt_no,
    cleaned.line_no,
    coalesce(dim_item.item_sk, -1) AS item_sk,
    dim_date.date_sk,
    cleaned.price,
    cleaned.is_member,
    cleaned.buyer,
    cleaned.is_return,
    cleaned.is_bulk,
    cleaned.qty,
    cleaned.total,
    cleaned.net
FROM {{ ref('stg_sales') }} AS cleaned
LEFT JOIN {{ ref('dim_item') }} AS dim_item ON dim_item.item = cleaned.item
LEFT JOIN {{ ref('dim_date') }} AS dim_date ON dim_date.full_date = cleaned.sold_on
