# A warehouse table with a made-up web shop's orders, whose lines have no key of their own.
meta: {table_id: orders, grain: one row = one order line, primary_key: [order_id, line_number]}
columns:
  - {source_name: order_id, decision: keep, rename_to: order_id, silver_type: bigint, gold_placement: degenerate_dim}
  - source_name: placed
    rename_to: placed_at
    silver_type: timestamptz
    time_zone: America/New_York
    gold_placement: "dim:dim_day.full_date"
  - {source_name: shipped, decision: derive, rename_to: shipped_at, silver_type: timestamp, gold_placement: degenerate_dim}
  - {source_name: store, rename_to: store, silver_type: text, letter_case: lower, pii_class: company, gold_placement: "dim:dim_store.store"}
  - {source_name: country, rename_to: country, silver_type: text, pii_class: none, gold_placement: "dim:dim_store.country"}
  - {source_name: manager, rename_to: team, silver_type: text, pii_class: staff, gold_placement: "dim:dim_store.team"}
  - {source_name: channel, rename_to: channel, silver_type: text, missing_policy: "fill:'web'", gold_placement: "dim:dim_channel.channel"}
  - {source_name: amount, rename_to: amount, silver_type: "numeric(12,2)", gold_placement: fact_measure}
  - {source_name: status, decision: drop, reason: Only the grouping is reported.}
  - {source_name: customer, decision: drop, pii: true, pii_class: pseudonymous, reason: It points at a person.}
row_filters:
  - {id: F1, reason: Nobody ordered it., drop_when: [{column: customer, is: blank}]}
  - {id: F2, reason: Free samples., drop_when: [{column: amount, is: equals, value: "0"}]}
  - {id: F3, drop_duplicates: true, drop_when: [{column: status, is: starts_with, value: keep, negate: true}]}
derived_columns:
  - {name: line_number, type: integer, derived_from: order_id, generate: occurrence}
  - {name: stage, derived_from: status, value_map: [{from: new, to: open}, {from: paid, to: open}]}
  - name: is_ordinary
    derived_from: amount
    when:
      - {column: amount, is: less_than, value: "10", negate: true}
      - {column: amount, is: greater_than, value: "100", negate: true}
      - {column: channel, is: equals, value: phone, negate: true}
  - {name: is_unshipped, derived_from: [shipped, status], when: [{column: shipped, is: blank}]}
  - {name: fct_orders_sk, type: bigint}
gold_star:
  fact: {name: gold.fct_orders, business_key: [order_id, line_number], measures: [amount], additive_money_measures: [amount]}
  dimensions:
    - {name: gold.dim_store, surrogate_key: store_sk, attributes: [store, country, team], natural_key: [store, country], fan_out: latest}
    - {name: gold.dim_channel, surrogate_key: channel_sk, attributes: [channel]}
  degenerate_dimensions: [order_id, line_number, shipped_at, is_ordinary]
  date_dimension: {name: gold.dim_day}
