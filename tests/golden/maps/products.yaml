# Made-up products. The table is only looked up, and builds the dimension that lines.yaml shares.
meta: {table_id: products, grain: one row = one product, primary_key: [product_id]}
columns:
  - {source_name: Code, rename_to: product_id, silver_type: text, gold_placement: "dim:dim_product.product_id"}
  - {source_name: Name, rename_to: product_name, silver_type: text, gold_placement: "dim:dim_product.product_name"}
  - {source_name: Category, rename_to: category, silver_type: text, gold_placement: "dim:dim_product.category"}
gold_star:
  dimensions:
    - {name: gold.dim_product, surrogate_key: product_sk, attributes: [product_id, product_name, category]}
