meta:
  table_id: "products"
  grain: "one row = one product"
  primary_key: ["product_id"]
  reviewed_by: "Gil Example"
  reviewed_on: "2026-02-04"
defaults:
  adopted: ["RC1", "RC2", "RC3", "RC4", "RC5", "RC6", "RC7", "RC8", "RC9", "RC10", "RC11", "RC12", "RC13", "RC16"]
  deviations:
    - id: "RC14"
      reason: "Gold has no fact."
      fact: "Of 3 columns, 0 hold money or a quantity."
      detail_in: "mappings/products/assumptions.md"
    - id: "RC15"
      reason: "Gold has no contiguous calendar."
      fact: "Of 3 columns, 0 hold dates in one certain format."
      detail_in: "mappings/products/assumptions.md"
columns:
  - source_name: "Code"
    decision: "keep"
    reason: null
    rename_to: "product_id"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_product.product_id"
  - source_name: "Name"
    decision: "keep"
    reason: null
    rename_to: "product_name"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_product.product_name"
  - source_name: "Category"
    decision: "keep"
    reason: null
    rename_to: "category"
    silver_type: "text"
    missing_policy: null
    pii: false
    gold_placement: "dim:dim_product.category"
row_filters: []
derived_columns: []
gold_star:
  dimensions:
    - name: "gold.dim_product"
      surrogate_key: "product_sk"
      has_unknown_member: true
      attributes: ["product_id", "product_name", "category"]
  degenerate_dimensions: []
