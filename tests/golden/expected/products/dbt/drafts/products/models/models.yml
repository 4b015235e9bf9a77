# Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
models:
  - name: "stg_products"
    description: "Grain: one row = one product. Key: product_id."
    columns:
      - name: "product_id"
        data_type: "text"
        description: "From Code."
        data_tests: ["not_null", "unique"]
      - name: "product_name"
        data_type: "text"
        description: "From Name."
      - name: "category"
        data_type: "text"
        description: "From Category."
  - name: "dim_product"
    description: "Grain: one row for each product_id, and the unknown member. Key: product_sk."
    columns:
      - name: "product_sk"
        data_type: "bigint"
        description: "The key of gold.dim_product."
        data_tests: ["not_null", "unique"]
      - name: "product_id"
        data_type: "text"
        description: "From Code."
      - name: "product_name"
        data_type: "text"
        description: "From Name."
      - name: "category"
        data_type: "text"
        description: "From Category."
