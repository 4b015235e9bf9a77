meta:
  table_id: "feed"
  grain: "one row = one order line as it last stood"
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
    silver_type: "integer"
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
  - source_name: "op"
    decision: "drop"
    reason: "Only the filter needs it."
    rename_to: null
    silver_type: null
    missing_policy: null
    pii: false
    gold_placement: "dropped"
  - source_name: "changed_at"
    decision: "keep"
    reason: null
    rename_to: "changed_at"
    silver_type: "timestamptz"
    missing_policy: null
    pii: false
    gold_placement: "dropped"
    silver_only: true
    date_format: "epoch_seconds"
  - source_name: "sku"
    decision: "keep"
    reason: null
    rename_to: "sku"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_product.sku"
  - source_name: "sold_day"
    decision: "drop"
    reason: "It is joined with the time."
    rename_to: null
    silver_type: null
    missing_policy: null
    pii: false
    gold_placement: "dropped"
  - source_name: "sold_time"
    decision: "drop"
    reason: "It is joined with the day."
    rename_to: null
    silver_type: null
    missing_policy: null
    pii: false
    gold_placement: "dropped"
  - source_name: "shipped"
    decision: "keep"
    reason: null
    rename_to: "shipped_on"
    silver_type: "date"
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
    gold_placement: "degenerate_dim"
    plain_digits: true
    unwrap_text: true
    number_format:
      decimal: "."
      thousands: null
      symbol: "€"
      accounting: false
      dash_for_cents: true
      negative: "CR"
      other_symbols: ["EUR"]
    round: true
  - source_name: "payload"
    decision: "drop"
    reason: "Its fields are read out."
    rename_to: null
    silver_type: null
    missing_policy: null
    pii: false
    gold_placement: "dropped"
row_filters:
  - id: "F1"
    reason: "A later row replaces these."
    keep_latest:
      per: ["order_id", "line"]
      by: ["changed_at"]
  - id: "F2"
    reason: "The shop deleted these."
    drop_when:
      - column: "op"
        is: "one_of"
        values: ["D"]
  - id: "F3"
    reason: "Test goods."
    drop_when:
      - column: "colour"
        is: "one_of"
        values: ["TEST"]
derived_columns:
  - name: "amount"
    type: "numeric(12,2)"
    derived_from: "order_id"
    formula:
      operator: "divide"
      operands:
        - column: "cents"
        - value: "100"
  - name: "cents"
    type: "integer"
    derived_from: "order_id"
    reads: "payload"
    json_path: ["totals", "cents"]
  - name: "net"
    type: "numeric(12,2)"
    derived_from: "payload"
    json_path: ["lines", "0", "net"]
    number_format:
      decimal: ","
      thousands: null
      symbol: null
      accounting: false
    round: true
  - name: "is_gift"
    type: "boolean"
    derived_from: "payload"
    json_path: ["gift"]
    null_tokens: ["n/a"]
    true_values: ["yes"]
    false_values: ["no"]
  - name: "colour"
    derived_from: "sku"
    split:
      separator: "-"
      part: 2
  - name: "grams"
    type: "integer"
    derived_from: "sku"
    split:
      separator: "-"
      part: 3
  - name: "family"
    derived_from: "sku"
    substring:
      start: 1
      length: 3
  - name: "aisle"
    derived_from: "sku"
    value_map:
      - from: "TEA"
        to: "Drinks"
    unmapped_default: "UNMAPPED"
    reads: "family"
  - name: "sold_at"
    type: "timestamptz"
    derived_from: "order_id"
    concat:
      columns: ["sold_day", "sold_time"]
      separator: " "
    date_format: "%d/%m/%Y %H:%M"
    time_zone: "Europe/Berlin"
    gold_placement: "dim:dim_date.full_date"
  - name: "sold_hour"
    derived_from: "order_id"
    reads: "sold_at"
    date_part: "hour"
  - name: "days_to_ship"
    derived_from: "shipped"
    days_between:
      from: "sold_at"
      to: "shipped"
  - name: "size"
    derived_from: "order_id"
    cases:
      - when:
          - column: "amount"
            is: "greater_than"
            value: "20"
        then: "Large"
      - when:
          - column: "amount"
            is: "blank"
    otherwise: "Small"
  - name: "freight_share"
    type: "numeric(12,2)"
    derived_from: "freight"
    allocate:
      amount: "freight"
      per: ["order_id"]
      by: "amount"
gold_star:
  fact:
    name: "gold.fct_feed"
    business_key: ["order_id", "line"]
    measures: ["amount", "freight_share"]
    additive_money_measures: ["amount", "freight_share"]
  dimensions:
    - name: "gold.dim_product"
      surrogate_key: "product_sk"
      has_unknown_member: true
      attributes: ["sku", "colour", "grams", "family", "aisle"]
  degenerate_dimensions: ["order_id", "line", "shipped_on", "freight", "sold_hour", "days_to_ship", "size"]
  date_dimension:
    name: "gold.dim_date"
    surrogate_key: "date_sk"
    method: "generate_series"
    contiguous: true
