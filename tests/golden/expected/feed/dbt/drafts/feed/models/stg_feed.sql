-- Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
-- silver.feed
-- Grain: one row = one order line as it last stood
-- Key: order_id, line
{{ config(
    schema='silver',
    alias='feed',
    pre_hook=[
        'SET LOCAL jit = off',
        'SET CONSTRAINTS ALL IMMEDIATE;',
        "CALL pg_temp.lift_forced_row_security('bronze.feed silver.feed');",
        "DO $$ BEGIN IF row_security_active(to_regclass(format('%I.%I', 'bronze', 'feed'))) THEN\n    RAISE WARNING 'Row security may hide rows of the source from this role, and so from silver.';\nEND IF; END $$;"
    ],
    post_hook=[
        'CREATE TABLE IF NOT EXISTS {{ this }} (LIKE pg_temp.new_rows)',
        "CALL pg_temp.refill('silver.feed',\n    'Built by Seshat Web from the map feed, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176',\n    key => '{order_id,line}');",
        'CALL pg_temp.restore_forced_row_security();'
    ]
) }}

SELECT
    typed.order_id,
    typed.line,
    typed.changed_at,
    trimmed.sku,
    typed.shipped_on,
    typed.freight::numeric(12,2) AS freight,
    silver.feed_c8bc25_as_numeric_12_2(derived_3.amount)::numeric(12,2) AS amount,
    typed_2.cents AS cents,
    typed_2.net::numeric(12,2) AS net,
    typed_2.is_gift AS is_gift,
    derived.colour,
    typed_2.grams AS grams,
    derived.family,
    derived_2.aisle AS aisle,
    typed_2.sold_at AS sold_at,
    derived_3.sold_hour AS sold_hour,
    derived_4.days_to_ship AS days_to_ship,
    derived_5.size AS size,
    silver.feed_c8bc25_as_numeric_12_2(derived_4.freight_share)::numeric(12,2) AS freight_share
-- OFFSET 0 has each step worked out once for a row, and not at every use.
FROM (
    SELECT
        source.*,
        CASE
            WHEN (num_nonnulls(typed.order_id) > 0) THEN max(typed.freight) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE)
            ELSE typed.freight
        END AS "_freight_share_amount",
        (num_nonnulls(typed.order_id) > 0) AND min(typed.freight) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE) < max(typed.freight) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE) AS "_freight_share_differs",
        CASE
            WHEN NOT (num_nonnulls(typed.order_id) > 0) THEN 0
            WHEN sum(coalesce(silver.feed_c8bc25_as_numeric_12_2(derived_3.amount), 0)::numeric) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE) <> 0 THEN sum(coalesce(silver.feed_c8bc25_as_numeric_12_2(derived_3.amount), 0)::numeric) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE ORDER BY typed.line ROWS UNBOUNDED PRECEDING) - coalesce(silver.feed_c8bc25_as_numeric_12_2(derived_3.amount), 0)::numeric
            ELSE sum(1) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE ORDER BY typed.line ROWS UNBOUNDED PRECEDING) - 1
        END AS "_freight_share_before",
        CASE
            WHEN NOT (num_nonnulls(typed.order_id) > 0) THEN 1
            WHEN sum(coalesce(silver.feed_c8bc25_as_numeric_12_2(derived_3.amount), 0)::numeric) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE) <> 0 THEN sum(coalesce(silver.feed_c8bc25_as_numeric_12_2(derived_3.amount), 0)::numeric) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE ORDER BY typed.line ROWS UNBOUNDED PRECEDING)
            ELSE sum(1) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE ORDER BY typed.line ROWS UNBOUNDED PRECEDING)
        END AS "_freight_share_through",
        CASE
            WHEN NOT (num_nonnulls(typed.order_id) > 0) THEN 1
            WHEN sum(coalesce(silver.feed_c8bc25_as_numeric_12_2(derived_3.amount), 0)::numeric) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE) <> 0 THEN sum(coalesce(silver.feed_c8bc25_as_numeric_12_2(derived_3.amount), 0)::numeric) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE)
            ELSE sum(1) OVER (PARTITION BY typed.order_id, ((source."_row_is_superseded") OR (trimmed.op IN ('D')) OR (derived.colour IN ('TEST'))) IS TRUE)
        END AS "_freight_share_total"
    FROM (
        SELECT
            source.*,
            (num_nonnulls(typed.order_id, typed.line) > 0)
                AND row_number() OVER (PARTITION BY typed.order_id, typed.line ORDER BY typed.changed_at DESC NULLS LAST, source.copy_number) > 1 AS "_row_is_superseded",
            (num_nonnulls(typed.order_id, typed.line) > 0)
                AND row_number() OVER (PARTITION BY typed.order_id, typed.line ORDER BY typed.changed_at DESC NULLS LAST, source.copy_number) > 1
                AND rank() OVER (PARTITION BY typed.order_id, typed.line ORDER BY typed.changed_at DESC NULLS LAST) = 1 AND source.copy_number = 1 AS "_row_is_tied",
            (num_nonnulls(typed.order_id, typed.line) > 0) AND ((NOT silver.feed_c8bc25_is_exact(trimmed.order_id, typed.order_id)) OR (NOT silver.feed_c8bc25_is_exact(trimmed.line, typed.line)) OR (trimmed.changed_at IS NOT NULL AND typed.changed_at IS NULL))
                AND count(*) OVER (PARTITION BY typed.order_id, typed.line) > 1 AS "_row_is_unfit"
        FROM (
            SELECT source.*, row_number() OVER (PARTITION BY ROW(source.*)::text COLLATE ucs_basic) AS copy_number
            FROM {{ source('bronze', 'landed') }} AS source
        ) AS source,
        -- Trim, and make blanks NULL. Tests on text read this step.
        LATERAL (
            SELECT
                silver.feed_c8bc25_trimmed(source.order_id) AS order_id,
                silver.feed_c8bc25_trimmed(source.line) AS line,
                silver.feed_c8bc25_trimmed(source.changed_at) AS changed_at
            OFFSET 0
        ) AS trimmed,
        -- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
        LATERAL (
            SELECT
                silver.feed_c8bc25_as_integer(silver.feed_c8bc25_as_number(trimmed.order_id)) AS order_id,
                silver.feed_c8bc25_as_smallint(silver.feed_c8bc25_as_number(trimmed.line)) AS line,
                silver.feed_c8bc25_in_era(silver.feed_c8bc25_read_timestamptz(trimmed.changed_at)) AS changed_at
            OFFSET 0
        ) AS typed
    ) AS source,
    -- Trim, and make blanks NULL. Tests on text read this step.
    LATERAL (
        SELECT
            silver.feed_c8bc25_trimmed(source.order_id) AS order_id,
            silver.feed_c8bc25_trimmed(silver.feed_c8bc25_unwrapped(silver.feed_c8bc25_trimmed(silver.feed_c8bc25_plain_digits(source.freight)))) AS freight,
            silver.feed_c8bc25_trimmed(source.op) AS op,
            silver.feed_c8bc25_trimmed(source.sku) AS sku,
            silver.feed_c8bc25_trimmed(source.line) AS line,
            silver.feed_c8bc25_trimmed(source.payload) AS payload
        OFFSET 0
    ) AS trimmed,
    -- Numbers in plain spelling.
    LATERAL (
        SELECT
            silver.feed_c8bc25_respelled(trimmed.freight) AS freight
        OFFSET 0
    ) AS spelled,
    -- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
    LATERAL (
        SELECT
            silver.feed_c8bc25_as_integer(silver.feed_c8bc25_as_number(trimmed.order_id)) AS order_id,
            silver.feed_c8bc25_as_numeric_12_2(silver.feed_c8bc25_as_number(spelled.freight)) AS freight,
            silver.feed_c8bc25_as_smallint(silver.feed_c8bc25_as_number(trimmed.line)) AS line
        OFFSET 0
    ) AS typed,
    -- JSON. A text that is not JSON is NULL here.
    LATERAL (
        SELECT
            silver.feed_c8bc25_as_json(trimmed.payload) AS payload
        OFFSET 0
    ) AS parsed,
    -- Formulas and groupings.
    LATERAL (
        SELECT
            silver.feed_c8bc25_trimmed(split_part(trimmed.sku, '-', 2)) AS colour,
            silver.feed_c8bc25_trimmed(CASE json_typeof(json_extract_path(parsed.payload, 'totals', 'cents'))
                WHEN 'object' THEN NULL
                WHEN 'array' THEN NULL
                WHEN 'number' THEN regexp_replace(json_extract_path_text(parsed.payload, 'totals', 'cents'), E'(\u005beE\u005d)(\u005b0-9\u005d)', E'\\1+\\2')
                ELSE json_extract_path_text(parsed.payload, 'totals', 'cents')
            END) AS cents
        OFFSET 0
    ) AS derived,
    -- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
    LATERAL (
        SELECT
            silver.feed_c8bc25_as_integer(silver.feed_c8bc25_as_number(derived.cents)) AS cents
        OFFSET 0
    ) AS typed_2,
    -- Formulas and groupings.
    LATERAL (
        SELECT
            silver.feed_c8bc25_quotient(typed_2.cents::numeric, nullif(100::numeric, 0), 2) AS amount
        OFFSET 0
    ) AS derived_3
) AS source,
-- Trim, and make blanks NULL. Tests on text read this step.
LATERAL (
    SELECT
        silver.feed_c8bc25_trimmed(source.order_id) AS order_id,
        silver.feed_c8bc25_trimmed(source.line) AS line,
        silver.feed_c8bc25_trimmed(source.changed_at) AS changed_at,
        silver.feed_c8bc25_trimmed(source.sku) AS sku,
        silver.feed_c8bc25_trimmed(source.shipped) AS shipped_on,
        silver.feed_c8bc25_trimmed(silver.feed_c8bc25_unwrapped(silver.feed_c8bc25_trimmed(silver.feed_c8bc25_plain_digits(source.freight)))) AS freight,
        silver.feed_c8bc25_trimmed(source.payload) AS payload,
        silver.feed_c8bc25_trimmed(source.sold_day) AS sold_day,
        silver.feed_c8bc25_trimmed(source.sold_time) AS sold_time,
        silver.feed_c8bc25_trimmed(source.op) AS op
    OFFSET 0
) AS trimmed,
-- Numbers in plain spelling.
LATERAL (
    SELECT
        silver.feed_c8bc25_respelled(trimmed.freight) AS freight
    OFFSET 0
) AS spelled,
-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
LATERAL (
    SELECT
        silver.feed_c8bc25_as_integer(silver.feed_c8bc25_as_number(trimmed.order_id)) AS order_id,
        silver.feed_c8bc25_as_smallint(silver.feed_c8bc25_as_number(trimmed.line)) AS line,
        silver.feed_c8bc25_in_era(silver.feed_c8bc25_read_timestamptz(trimmed.changed_at)) AS changed_at,
        silver.feed_c8bc25_as_date(trimmed.shipped_on) AS shipped_on,
        silver.feed_c8bc25_as_numeric_12_2(silver.feed_c8bc25_as_number(spelled.freight)) AS freight
    OFFSET 0
) AS typed,
-- JSON. A text that is not JSON is NULL here.
LATERAL (
    SELECT
        silver.feed_c8bc25_as_json(trimmed.payload) AS payload
    OFFSET 0
) AS parsed,
-- Formulas and groupings.
LATERAL (
    SELECT
        silver.feed_c8bc25_trimmed(CASE json_typeof(json_extract_path(parsed.payload, 'totals', 'cents'))
            WHEN 'object' THEN NULL
            WHEN 'array' THEN NULL
            WHEN 'number' THEN regexp_replace(json_extract_path_text(parsed.payload, 'totals', 'cents'), E'(\u005beE\u005d)(\u005b0-9\u005d)', E'\\1+\\2')
            ELSE json_extract_path_text(parsed.payload, 'totals', 'cents')
        END) AS cents,
        silver.feed_c8bc25_trimmed(CASE json_typeof(json_extract_path(parsed.payload, 'lines', '0', 'net'))
            WHEN 'object' THEN NULL
            WHEN 'array' THEN NULL
            WHEN 'number' THEN regexp_replace(json_extract_path_text(parsed.payload, 'lines', '0', 'net'), E'(\u005beE\u005d)(\u005b0-9\u005d)', E'\\1+\\2')
            ELSE json_extract_path_text(parsed.payload, 'lines', '0', 'net')
        END) AS net,
        silver.feed_c8bc25_trimmed(CASE json_typeof(json_extract_path(parsed.payload, 'gift'))
            WHEN 'object' THEN NULL
            WHEN 'array' THEN NULL
            WHEN 'number' THEN regexp_replace(json_extract_path_text(parsed.payload, 'gift'), E'(\u005beE\u005d)(\u005b0-9\u005d)', E'\\1+\\2')
            ELSE json_extract_path_text(parsed.payload, 'gift')
        END) AS is_gift,
        silver.feed_c8bc25_trimmed(split_part(trimmed.sku, '-', 2)) AS colour,
        silver.feed_c8bc25_trimmed(split_part(trimmed.sku, '-', 3)) AS grams,
        silver.feed_c8bc25_trimmed(left(substr(trimmed.sku, 1), 3)) AS family,
        nullif(concat_ws(' ', trimmed.sold_day, trimmed.sold_time), '') AS sold_at,
        typed.shipped_on::date AS days_to_ship
    OFFSET 0
) AS derived,
-- Null tokens, remaps and letter case.
LATERAL (
    SELECT
        CASE derived.is_gift WHEN 'n/a' THEN NULL ELSE derived.is_gift END AS is_gift
    OFFSET 0
) AS cleaned_2,
-- Numbers in plain spelling.
LATERAL (
    SELECT
        silver.feed_c8bc25_respelled_2(derived.net) AS net
    OFFSET 0
) AS spelled_2,
-- Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.
LATERAL (
    SELECT
        silver.feed_c8bc25_as_integer(silver.feed_c8bc25_as_number(derived.cents)) AS cents,
        silver.feed_c8bc25_as_numeric_12_2(silver.feed_c8bc25_as_number(spelled_2.net)) AS net,
        CASE lower(cleaned_2.is_gift COLLATE ucs_basic)
            WHEN 'true' THEN true
            WHEN 'yes' THEN true
            WHEN 'false' THEN false
            WHEN 'no' THEN false
        END AS is_gift,
        silver.feed_c8bc25_as_integer(silver.feed_c8bc25_as_number(derived.grams)) AS grams,
        silver.feed_c8bc25_in_era(silver.feed_c8bc25_read_timestamptz_2(derived.sold_at)) AS sold_at
    OFFSET 0
) AS typed_2,
-- Formulas and groupings.
LATERAL (
    SELECT
        CASE derived.family
            WHEN 'TEA' THEN 'Drinks'
            ELSE CASE WHEN derived.family IS NOT NULL THEN 'UNMAPPED' END
        END AS aisle
    OFFSET 0
) AS derived_2,
-- Formulas and groupings.
LATERAL (
    SELECT
        silver.feed_c8bc25_quotient(typed_2.cents::numeric, nullif(100::numeric, 0), 2) AS amount,
        CASE
            WHEN (typed_2.sold_at AT TIME ZONE 'Europe/Berlin')::date BETWEEN '0001-01-01' AND '9999-12-31' THEN date_part('hour', (typed_2.sold_at AT TIME ZONE 'Europe/Berlin'))::smallint
        END AS sold_hour,
        CASE
            WHEN (typed_2.sold_at AT TIME ZONE 'Europe/Berlin')::date BETWEEN '0001-01-01' AND '9999-12-31' THEN (typed_2.sold_at AT TIME ZONE 'Europe/Berlin')::date
        END AS days_to_ship
    OFFSET 0
) AS derived_3,
-- Formulas and groupings.
LATERAL (
    SELECT
        (derived.days_to_ship - derived_3.days_to_ship)::integer AS days_to_ship,
        (silver.feed_c8bc25_as_numeric_12_2(derived_3.amount))::numeric(12,2)::text AS size,
        round(silver.feed_c8bc25_quotient(source."_freight_share_amount"::numeric * source."_freight_share_through", source."_freight_share_total", 2), 2)
            - round(silver.feed_c8bc25_quotient(source."_freight_share_amount"::numeric * source."_freight_share_before", source."_freight_share_total", 2), 2) AS freight_share
    OFFSET 0
) AS derived_4,
-- Formulas and groupings.
LATERAL (
    SELECT
        CASE
            WHEN silver.feed_c8bc25_as_numeric_12_2(derived_3.amount) > 20 THEN 'Large'
            WHEN derived_4.size IS NULL THEN NULL
            ELSE 'Small'
        END AS size
    OFFSET 0
) AS derived_5
WHERE CASE
    WHEN source."_row_is_unfit"
        THEN silver.feed_c8bc25_refuse('Filter F1 goes by a value that does not fit its type.')
    WHEN source."_row_is_tied"
        THEN silver.feed_c8bc25_refuse('Filter F1 finds two latest rows that differ.')
    -- Filter F1: A later row replaces these.
    WHEN source."_row_is_superseded" THEN false
    -- Filter F2: The shop deleted these.
    WHEN trimmed.op IN ('D') THEN false
    -- Filter F3: Test goods.
    WHEN derived.colour IN ('TEST') THEN false
    -- In a row that stays, every value must be one that the map provides for.
    WHEN NOT silver.feed_c8bc25_is_exact(trimmed.order_id, typed.order_id)
        THEN silver.feed_c8bc25_refuse('order_id has a value that does not fit integer.')
    WHEN NOT silver.feed_c8bc25_is_exact(trimmed.line, typed.line)
        THEN silver.feed_c8bc25_refuse('line has a value that does not fit smallint.')
    WHEN trimmed.changed_at IS NOT NULL AND typed.changed_at IS NULL
        THEN silver.feed_c8bc25_refuse('changed_at has a value that does not fit timestamptz.')
    WHEN trimmed.shipped_on IS NOT NULL AND typed.shipped_on IS NULL
        THEN silver.feed_c8bc25_refuse('shipped_on has a value that does not fit date.')
    WHEN NOT silver.feed_c8bc25_is_only_rounded(spelled.freight, typed.freight)
        THEN silver.feed_c8bc25_refuse('freight has a value that does not fit numeric(12,2).')
    WHEN derived_3.amount IS NOT NULL AND silver.feed_c8bc25_as_numeric_12_2(derived_3.amount) IS NULL
        THEN silver.feed_c8bc25_refuse('amount has a value that does not fit numeric(12,2).')
    WHEN trimmed.payload IS NOT NULL AND parsed.payload IS NULL
        THEN silver.feed_c8bc25_refuse('cents reads a text that is not JSON.')
    WHEN json_typeof(json_extract_path(parsed.payload, 'totals', 'cents')) IN ('object', 'array')
        THEN silver.feed_c8bc25_refuse('cents reads a JSON field that is an object or a list.')
    WHEN NOT silver.feed_c8bc25_is_exact(derived.cents, typed_2.cents)
        THEN silver.feed_c8bc25_refuse('cents has a value that does not fit integer.')
    WHEN trimmed.payload IS NOT NULL AND parsed.payload IS NULL
        THEN silver.feed_c8bc25_refuse('net reads a text that is not JSON.')
    WHEN json_typeof(json_extract_path(parsed.payload, 'lines', '0', 'net')) IN ('object', 'array')
        THEN silver.feed_c8bc25_refuse('net reads a JSON field that is an object or a list.')
    WHEN NOT silver.feed_c8bc25_is_only_rounded(spelled_2.net, typed_2.net)
        THEN silver.feed_c8bc25_refuse('net has a value that does not fit numeric(12,2).')
    WHEN trimmed.payload IS NOT NULL AND parsed.payload IS NULL
        THEN silver.feed_c8bc25_refuse('is_gift reads a text that is not JSON.')
    WHEN json_typeof(json_extract_path(parsed.payload, 'gift')) IN ('object', 'array')
        THEN silver.feed_c8bc25_refuse('is_gift reads a JSON field that is an object or a list.')
    WHEN cleaned_2.is_gift IS NOT NULL AND typed_2.is_gift IS NULL
        THEN silver.feed_c8bc25_refuse('is_gift has a value that does not fit boolean.')
    WHEN NOT silver.feed_c8bc25_is_exact(derived.grams, typed_2.grams)
        THEN silver.feed_c8bc25_refuse('grams has a value that does not fit integer.')
    WHEN derived.sold_at IS NOT NULL AND typed_2.sold_at IS NULL
        THEN silver.feed_c8bc25_refuse('sold_at has a value that does not fit timestamptz.')
    WHEN source."_freight_share_differs"
        THEN silver.feed_c8bc25_refuse('freight_share spreads an amount that differs between its rows.')
    WHEN round(typed.freight::numeric, 2) <> typed.freight
        THEN silver.feed_c8bc25_refuse('freight_share has a value that does not fit numeric(12,2).')
    WHEN derived_4.freight_share IS NOT NULL AND silver.feed_c8bc25_as_numeric_12_2(derived_4.freight_share) IS NULL
        THEN silver.feed_c8bc25_refuse('freight_share has a value that does not fit numeric(12,2).')
    ELSE true
END
