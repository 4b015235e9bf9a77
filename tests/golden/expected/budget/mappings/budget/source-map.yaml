meta:
  table_id: "budget"
  grain: "one row for each store and month"
  primary_key: ["store", "month"]
  reviewed_by: "Gil Example"
  reviewed_on: "2026-02-04"
defaults:
  adopted: ["RC1", "RC2", "RC3", "RC4", "RC5", "RC6", "RC7", "RC8", "RC9", "RC10", "RC11", "RC12", "RC13", "RC14", "RC15", "RC16"]
  deviations: []
unpivot:
  columns: ["Jan-24", "Feb-24", "Mar-24"]
  name_to: "Month"
  value_to: "Budget"
columns:
  - source_name: "Store"
    decision: "keep"
    reason: null
    rename_to: "store"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_store.store"
    value_map:
      - from: "Nord"
        to: "North"
      - from: "?"
        to: ""
  - source_name: "Total"
    decision: "drop"
    reason: "It adds up the months."
    rename_to: null
    silver_type: null
    missing_policy: null
    pii: false
    gold_placement: "dropped"
  - source_name: "Month"
    decision: "keep"
    reason: null
    rename_to: "month"
    silver_type: "date"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_date.full_date"
    date_format: "%b-%y"
  - source_name: "Budget"
    decision: "keep"
    reason: null
    rename_to: "budget"
    silver_type: "numeric(12,2)"
    missing_policy: null
    pii: false
    gold_placement: "fact_measure"
row_filters: []
derived_columns: []
gold_star:
  fact:
    name: "gold.fct_budget"
    business_key: ["store", "month"]
    measures: ["budget"]
    additive_money_measures: ["budget"]
  dimensions:
    - name: "gold.dim_store"
      surrogate_key: "store_sk"
      has_unknown_member: true
      attributes: ["store"]
  degenerate_dimensions: []
  date_dimension:
    name: "gold.dim_date"
    surrogate_key: "date_sk"
    method: "generate_series"
    contiguous: true
