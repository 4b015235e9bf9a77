# An uploaded table with a made-up shop's receipts. With orders.yaml it uses every word of the map's vocabulary.
meta: {table_id: sales, grain: one row = one receipt line, primary_key: [receipt_no, line_no], source_system: tills}
defaults:
  adopted: [RC1, RC2, RC3]
  deviations:
    - {id: RC4, reason: Repeat buyers are counted by a keyed hash., fact: E-mail has addresses., detail_in: assumptions.md}
columns:
  - {source_name: Receipt, rename_to: receipt_no, silver_type: text, gold_placement: degenerate_dim}
  - {source_name: Line, rename_to: line_no, silver_type: smallint, gold_placement: degenerate_dim}
  - {source_name: Sold On, rename_to: sold_on, silver_type: date, date_format: "%d.%m.%Y", gold_placement: "dim:dim_date.full_date"}
  - {source_name: Time, rename_to: sold_at, silver_type: time, silver_only: true}
  - source_name: Item
    rename_to: item
    silver_type: text
    repair_encoding: true
    null_tokens: [ERROR, n/a]
    value_map: [{from: Tee, to: Tea}, {from: "?", to: ""}]
    missing_policy: "sentinel:'UNKNOWN'"
    gold_placement: "dim:dim_item.item"
  - {source_name: Shelf, rename_to: shelf, silver_type: text, letter_case: upper, gold_placement: "dim:dim_item.shelf"}
  - source_name: Qty
    rename_to: qty
    silver_type: integer
    unit: pieces
    fill_from: {operator: divide, operands: [{column: Total}, {column: Price}]}
    missing_policy: "fill:'1'"
    gold_placement: fact_measure
  - source_name: Price
    rename_to: price
    silver_type: numeric(10,2)
    number_format: {decimal: ",", thousands: ".", symbol: €}
    gold_placement: degenerate_dim
  - source_name: Total
    rename_to: total
    silver_type: numeric(12,2)
    currency: EUR
    number_format: {decimal: ".", thousands: ",", accounting: true}
    fill_from: {operator: multiply, operands: [{column: Qty}, {column: Price}]}
    gold_placement: fact_measure
  - {source_name: Member, rename_to: is_member, silver_type: boolean, true_values: [ja], false_values: [nein], gold_placement: degenerate_dim}
  - source_name: E-mail
    rename_to: buyer
    silver_type: text
    pii: true
    pii_class: personal
    deviation_ref: RC4
    transform: hmac_sha256
    gold_placement: degenerate_dim
  - {source_name: Note, decision: drop, reason: Free text that nobody reports on.}
row_filters:
  - {id: F1, reason: Test receipts., drop_when: [{column: Note, is: one_of, values: [test, "it's a test"]}]}
  - {id: F2, reason: Loaded twice., drop_duplicates: true}
  - id: F3
    reason: Cancelled before the till opened.
    drop_when: [{column: Sold On, is: less_than, value: 2024-01-01}, {column: Note, is: blank, negate: true}]
derived_columns:
  - name: is_return
    type: boolean
    derived_from: Receipt
    rule: Returns have a C in front.
    when: [{column: Receipt, is: starts_with, value: C}]
  - name: is_bulk
    type: boolean
    derived_from: Qty
    inputs: [Qty, Item]
    when: [{column: Qty, is: greater_than, value: 2}, {column: Item, is: one_of, values: [Cake], negate: true}]
  - name: department
    type: text
    derived_from: Item
    value_map: [{from: Tea, to: Drinks}, {from: Café, to: Drinks}, {from: Cake, to: Food}]
    unmapped_default: UNMAPPED
    mapping_source: The buyers' list
  - name: net
    type: numeric(14,4)
    derived_from: Total
    formula:
      operator: subtract
      operands:
        - {column: Total}
        - {operator: multiply, operands: [{column: Qty}, {operator: add, operands: [{value: "0.05"}, {value: "0.1"}]}]}
  - {name: fct_sales_sk, type: bigint, generate: surrogate}
gold_star:
  fact:
    name: gold.fct_sales
    grain: one row = one receipt line
    business_key: [receipt_no, line_no]
    measures: [qty, total, net]
    additive_money_measures: [total, net]
  dimensions:
    - {name: gold.dim_item, surrogate_key: item_sk, has_unknown_member: true, attributes: [item, shelf, department], fan_out: commonest}
  degenerate_dimensions: [receipt_no, line_no, price, is_member, buyer, is_return, is_bulk]
  date_dimension: {name: gold.dim_date, surrogate_key: date_sk, method: generate_series, contiguous: true}
