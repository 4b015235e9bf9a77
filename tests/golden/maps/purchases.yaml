# The made-up orders that lines.yaml belongs to. Each takes the rate of its day.
meta: {table_id: purchases, grain: one row = one order, primary_key: [order_id]}
columns:
  - {source_name: order_id, rename_to: order_id, silver_type: text, gold_placement: degenerate_dim}
  - {source_name: ordered_on, rename_to: ordered_on, silver_type: date, gold_placement: "dim:dim_calendar.full_date"}
  - {source_name: currency, rename_to: currency, silver_type: text, gold_placement: degenerate_dim}
  - {source_name: freight, rename_to: freight, silver_type: "numeric(12,2)", gold_placement: fact_measure}
lookups:
  - {id: fx, table: rates, match: {currency: currency}, as_of: {column: ordered_on, from: valid_from}, unmatched: block}
derived_columns:
  - {name: rate, type: "numeric(8,4)", derived_from: currency, lookup: fx, take: rate}
gold_star:
  fact: {name: gold.fct_purchases, business_key: [order_id], measures: [freight], additive_money_measures: [freight]}
  degenerate_dimensions: [order_id, currency]
  date_dimension: {name: gold.dim_calendar}
