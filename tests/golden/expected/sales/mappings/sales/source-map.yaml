meta:
  table_id: "sales"
  grain: "one row = one receipt line"
  primary_key: ["receipt_no", "line_no"]
  source_system: "tills"
  reviewed_by: "Gil Example"
  reviewed_on: "2026-02-04"
defaults:
  adopted: ["RC1", "RC2", "RC3", "RC5", "RC7", "RC8", "RC9", "RC10", "RC11", "RC13", "RC14", "RC15", "RC16"]
  deviations:
    - id: "RC4"
      reason: "Repeat buyers are counted by a keyed hash."
      fact: "E-mail has addresses."
      detail_in: "assumptions.md"
    - id: "RC6"
      reason: "A missing Item becomes a sentinel. A missing Qty is computed as Total / Price. A missing Total is computed as Qty * Price."
      fact: "Item is blank in 0 of 12 rows, and a placeholder in 2 more. Qty is blank in 2 of 12 rows. Total is blank in 3 of 12 rows."
      detail_in: "mappings/sales/assumptions.md"
    - id: "RC12"
      reason: "Each member of dim_item keeps only its commonest value."
      fact: "Measured on 12 of 12 rows."
      detail_in: "mappings/sales/assumptions.md"
columns:
  - source_name: "Receipt"
    decision: "keep"
    reason: null
    rename_to: "receipt_no"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "degenerate_dim"
  - source_name: "Line"
    decision: "keep"
    reason: null
    rename_to: "line_no"
    silver_type: "smallint"
    missing_policy: null
    pii: false
    gold_placement: "degenerate_dim"
  - source_name: "Sold On"
    decision: "keep"
    reason: null
    rename_to: "sold_on"
    silver_type: "date"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_date.full_date"
    date_format: "%d.%m.%Y"
  - source_name: "Time"
    decision: "keep"
    reason: null
    rename_to: "sold_at"
    silver_type: "time"
    missing_policy: null
    pii: false
    gold_placement: "dropped"
    silver_only: true
  - source_name: "Item"
    decision: "keep"
    reason: null
    rename_to: "item"
    silver_type: "text"
    missing_policy: "sentinel:'UNKNOWN'"
    pii: false
    gold_placement: "dim:dim_item.item"
    repair_encoding: true
    null_tokens: ["ERROR", "n/a"]
    value_map:
      - from: "Tee"
        to: "Tea"
      - from: "?"
        to: ""
  - source_name: "Shelf"
    decision: "keep"
    reason: null
    rename_to: "shelf"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_item.shelf"
    letter_case: "upper"
  - source_name: "Qty"
    decision: "keep"
    reason: null
    rename_to: "qty"
    silver_type: "integer"
    missing_policy: "fill:'1'"
    pii: false
    gold_placement: "fact_measure"
    unit: "pieces"
    fill_from:
      operator: "divide"
      operands:
        - column: "Total"
        - column: "Price"
  - source_name: "Price"
    decision: "keep"
    reason: null
    rename_to: "price"
    silver_type: "numeric(10,2)"
    missing_policy: null
    pii: false
    gold_placement: "degenerate_dim"
    number_format:
      decimal: ","
      thousands: "."
      symbol: "€"
      accounting: false
  - source_name: "Total"
    decision: "keep"
    reason: null
    rename_to: "total"
    silver_type: "numeric(12,2)"
    missing_policy: null
    pii: false
    gold_placement: "fact_measure"
    currency: "EUR"
    number_format:
      decimal: "."
      thousands: ","
      symbol: null
      accounting: true
    fill_from:
      operator: "multiply"
      operands:
        - column: "Qty"
        - column: "Price"
  - source_name: "Member"
    decision: "keep"
    reason: null
    rename_to: "is_member"
    silver_type: "boolean"
    missing_policy: null
    pii: false
    gold_placement: "degenerate_dim"
    true_values: ["ja"]
    false_values: ["nein"]
  - source_name: "E-mail"
    decision: "keep"
    reason: null
    rename_to: "buyer"
    silver_type: "text"
    missing_policy: null
    pii: true
    pii_class: "personal"
    deviation_ref: "RC4"
    gold_placement: "degenerate_dim"
    transform: "hmac_sha256"
  - source_name: "Note"
    decision: "drop"
    reason: "Free text that nobody reports on."
    rename_to: null
    silver_type: null
    missing_policy: null
    pii: false
    gold_placement: "dropped"
row_filters:
  - id: "F1"
    reason: "Test receipts."
    drop_when:
      - column: "Note"
        is: "one_of"
        values: ["test", "it's a test"]
  - id: "F2"
    reason: "Loaded twice."
    drop_duplicates: true
  - id: "F3"
    reason: "Cancelled before the till opened."
    drop_when:
      - column: "Sold On"
        is: "less_than"
        value: "2024-01-01"
      - column: "Note"
        is: "blank"
        negate: true
derived_columns:
  - name: "is_return"
    type: "boolean"
    derived_from: "Receipt"
    rule: "Returns have a C in front."
    when:
      - column: "Receipt"
        is: "starts_with"
        value: "C"
  - name: "is_bulk"
    type: "boolean"
    derived_from: "Qty"
    inputs: ["Qty", "Item"]
    when:
      - column: "Qty"
        is: "greater_than"
        value: "2"
      - column: "Item"
        is: "one_of"
        values: ["Cake"]
        negate: true
  - name: "department"
    type: "text"
    derived_from: "Item"
    value_map:
      - from: "Tea"
        to: "Drinks"
      - from: "Café"
        to: "Drinks"
      - from: "Cake"
        to: "Food"
    unmapped_default: "UNMAPPED"
    mapping_source: "The buyers' list"
  - name: "net"
    type: "numeric(14,4)"
    derived_from: "Total"
    formula:
      operator: "subtract"
      operands:
        - column: "Total"
        - operator: "multiply"
          operands:
            - column: "Qty"
            - operator: "add"
              operands:
                - value: "0.05"
                - value: "0.1"
  - name: "fct_sales_sk"
    type: "bigint"
    generate: "surrogate"
gold_star:
  fact:
    name: "gold.fct_sales"
    grain: "one row = one receipt line"
    business_key: ["receipt_no", "line_no"]
    measures: ["qty", "total", "net"]
    additive_money_measures: ["total", "net"]
  dimensions:
    - name: "gold.dim_item"
      surrogate_key: "item_sk"
      has_unknown_member: true
      attributes: ["item", "shelf", "department"]
      fan_out: "commonest"
  degenerate_dimensions: ["receipt_no", "line_no", "price", "is_member", "buyer", "is_return", "is_bulk"]
  date_dimension:
    name: "gold.dim_date"
    surrogate_key: "date_sk"
    method: "generate_series"
    contiguous: true
