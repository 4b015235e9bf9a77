-- Seshat Web draft of orders, revision 3, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384
-- gold.dim_channel
-- Grain: one row for each channel, and the unknown member
-- Key: channel_sk, a hash of the natural key, so that a member keeps it from build to build
{{ config(
    schema='gold',
    alias='dim_channel',
    post_hook=['ALTER TABLE {{ this }} ADD PRIMARY KEY (channel_sk)', "COMMENT ON TABLE {{ this }} IS 'Built by Seshat Web from the map orders, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384'", 'ANALYZE {{ this }}']
) }}

SELECT
    ('x' || left(md5(jsonb_build_array(channel)::text), 15))::bit(60)::bigint AS channel_sk,
    channel
FROM {{ ref('stg_orders') }}
WHERE channel IS NOT NULL
GROUP BY channel
UNION ALL
SELECT -1, NULL
