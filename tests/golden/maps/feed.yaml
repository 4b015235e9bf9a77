# A made-up feed of changes to order lines, with its details inside a code and a text of JSON.
meta: {table_id: feed, grain: one row = one order line as it last stood, primary_key: [order_id, line]}
columns:
  - {source_name: order_id, rename_to: order_id, silver_type: integer, gold_placement: degenerate_dim}
  - {source_name: line, rename_to: line, silver_type: smallint, gold_placement: degenerate_dim}
  - {source_name: op, decision: drop, reason: Only the filter needs it.}
  - {source_name: changed_at, rename_to: changed_at, silver_type: timestamptz, date_format: epoch_seconds, silver_only: true}
  - {source_name: sku, rename_to: sku, silver_type: text, gold_placement: "dim:dim_product.sku"}
  - {source_name: sold_day, decision: drop, reason: It is joined with the time.}
  - {source_name: sold_time, decision: drop, reason: It is joined with the day.}
  - {source_name: shipped, rename_to: shipped_on, silver_type: date, gold_placement: degenerate_dim}
  - source_name: freight
    rename_to: freight
    silver_type: numeric(12,2)
    plain_digits: true
    unwrap_text: true
    number_format: {symbol: €, other_symbols: [EUR], dash_for_cents: true, negative: CR}
    round: true
    gold_placement: degenerate_dim
  - {source_name: payload, decision: drop, reason: Its fields are read out.}
row_filters:
  - {id: F1, reason: A later row replaces these., keep_latest: {per: [order_id, line], by: [changed_at]}}
  - {id: F2, reason: The shop deleted these., drop_when: [{column: op, is: one_of, values: [D]}]}
  - {id: F3, reason: Test goods., drop_when: [{column: colour, is: one_of, values: [TEST]}]}
derived_columns:
  - name: amount
    type: numeric(12,2)
    derived_from: order_id
    formula: {operator: divide, operands: [{column: cents}, {value: "100"}]}
  - {name: cents, type: integer, derived_from: order_id, reads: payload, json_path: [totals, cents]}
  - name: net
    type: numeric(12,2)
    derived_from: payload
    json_path: [lines, 0, net]
    number_format: {decimal: ","}
    round: true
  - {name: is_gift, type: boolean, derived_from: payload, json_path: [gift], true_values: ["yes"], false_values: ["no"], null_tokens: [n/a]}
  - {name: colour, derived_from: sku, split: {separator: "-", part: 2}}
  - {name: grams, type: integer, derived_from: sku, split: {separator: "-", part: 3}}
  - {name: family, derived_from: sku, substring: {start: 1, length: 3}}
  - {name: aisle, derived_from: sku, reads: family, value_map: [{from: TEA, to: Drinks}], unmapped_default: UNMAPPED}
  - name: sold_at
    type: timestamptz
    derived_from: order_id
    concat: {columns: [sold_day, sold_time], separator: " "}
    date_format: "%d/%m/%Y %H:%M"
    time_zone: Europe/Berlin
    gold_placement: "dim:dim_date.full_date"
  - {name: sold_hour, derived_from: order_id, reads: sold_at, date_part: hour}
  - {name: days_to_ship, derived_from: shipped, days_between: {from: sold_at, to: shipped}}
  - name: size
    derived_from: order_id
    cases:
      - {when: [{column: amount, is: greater_than, value: "20"}], then: Large}
      - {when: [{column: amount, is: blank}], then: null}
    otherwise: Small
  - {name: freight_share, type: "numeric(12,2)", derived_from: freight, allocate: {amount: freight, per: [order_id], by: amount}}
gold_star:
  fact: {name: gold.fct_feed, business_key: [order_id, line], measures: [amount, freight_share], additive_money_measures: [amount, freight_share]}
  dimensions:
    - {name: gold.dim_product, surrogate_key: product_sk, attributes: [sku, colour, grams, family, aisle]}
  degenerate_dimensions: [order_id, line, shipped_on, freight, sold_hour, days_to_ship, size]
  date_dimension: {name: gold.dim_date}
