# Made-up order lines. One has no order and is dropped; one has no product and stays.
meta: {table_id: lines, grain: one row = one order line, primary_key: [order_id, line]}
columns:
  - {source_name: order_id, rename_to: order_id, silver_type: text, gold_placement: degenerate_dim}
  - {source_name: line, rename_to: line, silver_type: smallint, number_format: {zero_padded: true}, gold_placement: degenerate_dim}
  - {source_name: Product code, rename_to: product_id, silver_type: text, gold_placement: "dim:dim_product.product_id"}
  - {source_name: amount, rename_to: amount, silver_type: "numeric(12,2)", gold_placement: fact_measure}
lookups:
  - {id: order, table: purchases, match: {order_id: order_id}, unmatched: drop, reason: A line with no order was never sold.}
  - {id: product, table: products, match: {Product code: product_id}, unmatched: keep, reason: New products are listed late.}
derived_columns:
  - {name: ordered_on, type: date, derived_from: order_id, lookup: order, take: ordered_on, gold_placement: "dim:dim_calendar.full_date"}
  - {name: rate, type: "numeric(8,4)", derived_from: order_id, lookup: order, take: rate}
  - {name: category, type: text, derived_from: Product code, lookup: product, take: category, gold_placement: "dim:dim_product.category"}
  - name: dollars
    type: "numeric(14,2)"
    derived_from: amount
    formula: {operator: multiply, operands: [{column: amount}, {column: rate}]}
    gold_placement: fact_measure
gold_star:
  fact: {name: gold.fct_lines, business_key: [order_id, line], measures: [amount, dollars], additive_money_measures: [dollars]}
  dimensions:
    - {name: gold.dim_product, surrogate_key: product_sk, attributes: [product_id, category], lookup: product}
  degenerate_dimensions: [order_id, line]
  date_dimension: {name: gold.dim_calendar}
