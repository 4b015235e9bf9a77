meta:
  table_id: "rates"
  grain: "one row = one rate from one day on"
  primary_key: ["currency", "valid_from"]
  reviewed_by: "Gil Example"
  reviewed_on: "2026-02-04"
defaults:
  adopted: ["RC1", "RC2", "RC3", "RC4", "RC5", "RC6", "RC7", "RC8", "RC9", "RC10", "RC11", "RC12", "RC13", "RC16"]
  deviations:
    - id: "RC14"
      reason: "Gold has no fact."
      fact: "Of 3 columns, 0 hold money or a quantity."
      detail_in: "mappings/rates/assumptions.md"
    - id: "RC15"
      reason: "Gold has no contiguous calendar."
      fact: "Of 3 columns, 1 hold dates in one certain format."
      detail_in: "mappings/rates/assumptions.md"
columns:
  - source_name: "currency"
    decision: "keep"
    reason: null
    rename_to: "currency"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_rate.currency"
  - source_name: "since"
    decision: "keep"
    reason: null
    rename_to: "valid_from"
    silver_type: "date"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_rate.valid_from"
  - source_name: "rate"
    decision: "keep"
    reason: null
    rename_to: "rate"
    silver_type: "numeric(8,4)"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_rate.rate"
row_filters: []
derived_columns: []
gold_star:
  dimensions:
    - name: "gold.dim_rate"
      surrogate_key: "rate_sk"
      has_unknown_member: true
      attributes: ["currency", "valid_from", "rate"]
      natural_key: ["currency", "valid_from"]
  degenerate_dimensions: []
