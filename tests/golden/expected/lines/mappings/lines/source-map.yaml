meta:
  table_id: "lines"
  grain: "one row = one order line"
  primary_key: ["order_id", "line"]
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
  - source_name: "line"
    decision: "keep"
    reason: null
    rename_to: "line"
    silver_type: "smallint"
    missing_policy: null
    pii: false
    gold_placement: "degenerate_dim"
    number_format:
      decimal: "."
      thousands: null
      symbol: null
      accounting: false
      zero_padded: true
  - source_name: "Product code"
    decision: "keep"
    reason: null
    rename_to: "product_id"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_product.product_id"
  - source_name: "amount"
    decision: "keep"
    reason: null
    rename_to: "amount"
    silver_type: "numeric(12,2)"
    missing_policy: null
    pii: false
    gold_placement: "fact_measure"
lookups:
  - id: "order"
    table: "purchases"
    match:
      order_id: "order_id"
    unmatched: "drop"
    reason: "A line with no order was never sold."
  - id: "product"
    table: "products"
    match:
      "Product code": "product_id"
    unmatched: "keep"
    reason: "New products are listed late."
row_filters: []
derived_columns:
  - name: "ordered_on"
    type: "date"
    derived_from: "order_id"
    lookup: "order"
    take: "ordered_on"
    gold_placement: "dim:dim_calendar.full_date"
  - name: "rate"
    type: "numeric(8,4)"
    derived_from: "order_id"
    lookup: "order"
    take: "rate"
  - name: "category"
    type: "text"
    derived_from: "Product code"
    lookup: "product"
    take: "category"
    gold_placement: "dim:dim_product.category"
  - name: "dollars"
    type: "numeric(14,2)"
    derived_from: "amount"
    formula:
      operator: "multiply"
      operands:
        - column: "amount"
        - column: "rate"
    gold_placement: "fact_measure"
gold_star:
  fact:
    name: "gold.fct_lines"
    business_key: ["order_id", "line"]
    measures: ["amount", "dollars"]
    additive_money_measures: ["dollars"]
  dimensions:
    - name: "gold.dim_product"
      surrogate_key: "product_sk"
      has_unknown_member: true
      attributes: ["product_id", "category"]
      lookup: "product"
  degenerate_dimensions: ["order_id", "line"]
  date_dimension:
    name: "gold.dim_calendar"
    surrogate_key: "date_sk"
    method: "generate_series"
    contiguous: true
