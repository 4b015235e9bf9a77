meta:
  table_id: "purchases"
  grain: "one row = one order"
  primary_key: ["order_id"]
  reviewed_by: "Gil Example"
  reviewed_on: "2026-02-04"
defaults:
  adopted: ["RC1", "RC2", "RC3", "RC4", "RC5", "RC6", "RC7", "RC8", "RC9", "RC10", "RC11", "RC12", "RC13", "RC14", "RC15", "RC16"]
  deviations: []
columns:
  - source_name: "order_id"
    decision: "keep"
    reason: null
    rename_to: "order_id"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "degenerate_dim"
  - source_name: "ordered_on"
    decision: "keep"
    reason: null
    rename_to: "ordered_on"
    silver_type: "date"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_calendar.full_date"
  - source_name: "currency"
    decision: "keep"
    reason: null
    rename_to: "currency"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "degenerate_dim"
  - source_name: "freight"
    decision: "keep"
    reason: null
    rename_to: "freight"
    silver_type: "numeric(12,2)"
    missing_policy: null
    pii: false
    gold_placement: "fact_measure"
lookups:
  - id: "fx"
    table: "rates"
    match:
      currency: "currency"
    as_of:
      column: "ordered_on"
      from: "valid_from"
row_filters: []
derived_columns:
  - name: "rate"
    type: "numeric(8,4)"
    derived_from: "currency"
    lookup: "fx"
    take: "rate"
gold_star:
  fact:
    name: "gold.fct_purchases"
    business_key: ["order_id"]
    measures: ["freight"]
    additive_money_measures: ["freight"]
  dimensions: []
  degenerate_dimensions: ["order_id", "currency"]
  date_dimension:
    name: "gold.dim_calendar"
    surrogate_key: "date_sk"
    method: "generate_series"
    contiguous: true
