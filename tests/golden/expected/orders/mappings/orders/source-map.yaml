meta:
  table_id: "orders"
  grain: "one row = one order line"
  primary_key: ["order_id", "line_number"]
  reviewed_by: "Gil Example"
  reviewed_on: "2026-02-04"
defaults:
  adopted: ["RC1", "RC3", "RC4", "RC5", "RC7", "RC8", "RC9", "RC10", "RC11", "RC13", "RC14", "RC15", "RC16"]
  deviations:
    - id: "RC2"
      reason: "An occurrence number completes the key, which therefore cannot detect a double load."
      fact: "2 of 10 rows repeat an earlier row in every column."
      detail_in: "mappings/orders/assumptions.md"
    - id: "RC6"
      reason: "A missing channel is filled with a fixed value."
      fact: "channel is blank in 2 of 10 rows."
      detail_in: "mappings/orders/assumptions.md"
    - id: "RC12"
      reason: "Each member of dim_store keeps only its latest value."
      fact: "Measured on 10 of 10 rows."
      detail_in: "mappings/orders/assumptions.md"
columns:
  - source_name: "order_id"
    decision: "keep"
    reason: null
    rename_to: "order_id"
    silver_type: "bigint"
    missing_policy: null
    pii: false
    gold_placement: "degenerate_dim"
  - source_name: "placed"
    decision: "keep"
    reason: null
    rename_to: "placed_at"
    silver_type: "timestamptz"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_day.full_date"
    time_zone: "America/New_York"
  - source_name: "shipped"
    decision: "derive"
    reason: null
    rename_to: "shipped_at"
    silver_type: "timestamp"
    missing_policy: null
    pii: false
    gold_placement: "degenerate_dim"
  - source_name: "store"
    decision: "keep"
    reason: null
    rename_to: "store"
    silver_type: "text"
    missing_policy: null
    pii: false
    pii_class: "company"
    gold_placement: "dim:dim_store.store"
    letter_case: "lower"
  - source_name: "country"
    decision: "keep"
    reason: null
    rename_to: "country"
    silver_type: "text"
    missing_policy: null
    pii: false
    pii_class: "none"
    gold_placement: "dim:dim_store.country"
  - source_name: "manager"
    decision: "keep"
    reason: null
    rename_to: "team"
    silver_type: "text"
    missing_policy: null
    pii: false
    pii_class: "staff"
    gold_placement: "dim:dim_store.team"
  - source_name: "channel"
    decision: "keep"
    reason: null
    rename_to: "channel"
    silver_type: "text"
    missing_policy: "fill:'web'"
    pii: false
    gold_placement: "dim:dim_channel.channel"
  - source_name: "amount"
    decision: "keep"
    reason: null
    rename_to: "amount"
    silver_type: "numeric(12,2)"
    missing_policy: null
    pii: false
    gold_placement: "fact_measure"
  - source_name: "status"
    decision: "drop"
    reason: "Only the grouping is reported."
    rename_to: null
    silver_type: null
    missing_policy: null
    pii: false
    gold_placement: "dropped"
  - source_name: "customer"
    decision: "drop"
    reason: "It points at a person."
    rename_to: null
    silver_type: null
    missing_policy: null
    pii: true
    pii_class: "pseudonymous"
    gold_placement: "dropped"
row_filters:
  - id: "F1"
    reason: "Nobody ordered it."
    drop_when:
      - column: "customer"
        is: "blank"
  - id: "F2"
    reason: "Free samples."
    drop_when:
      - column: "amount"
        is: "equals"
        value: "0"
  - id: "F3"
    drop_when:
      - column: "status"
        is: "starts_with"
        value: "keep"
        negate: true
    drop_duplicates: true
derived_columns:
  - name: "line_number"
    type: "integer"
    derived_from: "order_id"
    generate: "occurrence"
  - name: "stage"
    derived_from: "status"
    value_map:
      - from: "new"
        to: "open"
      - from: "paid"
        to: "open"
  - name: "is_ordinary"
    derived_from: "amount"
    when:
      - column: "amount"
        is: "less_than"
        value: "10"
        negate: true
      - column: "amount"
        is: "greater_than"
        value: "100"
        negate: true
      - column: "channel"
        is: "equals"
        value: "phone"
        negate: true
  - name: "is_unshipped"
    derived_from: ["shipped", "status"]
    when:
      - column: "shipped"
        is: "blank"
  - name: "fct_orders_sk"
    type: "bigint"
gold_star:
  fact:
    name: "gold.fct_orders"
    business_key: ["order_id", "line_number"]
    measures: ["amount"]
    additive_money_measures: ["amount"]
  dimensions:
    - name: "gold.dim_store"
      surrogate_key: "store_sk"
      has_unknown_member: true
      attributes: ["store", "country", "team"]
      natural_key: ["store", "country"]
      fan_out: "latest"
    - name: "gold.dim_channel"
      surrogate_key: "channel_sk"
      has_unknown_member: true
      attributes: ["channel"]
  degenerate_dimensions: ["order_id", "line_number", "shipped_at", "is_ordinary"]
  date_dimension:
    name: "gold.dim_day"
    surrogate_key: "date_sk"
    method: "generate_series"
    contiguous: true
