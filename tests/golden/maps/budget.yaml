# A made-up budget with a column for each month.
meta: {table_id: budget, grain: one row for each store and month, primary_key: [store, month]}
unpivot: {columns: [Jan-24, Feb-24, Mar-24], name_to: Month, value_to: Budget}
columns:
  - {source_name: Store, rename_to: store, silver_type: text, value_map: [{from: Nord, to: North}, {from: "?", to: ""}], gold_placement: "dim:dim_store.store"}
  - {source_name: Total, decision: drop, reason: It adds up the months.}
  - {source_name: Month, rename_to: month, silver_type: date, date_format: "%b-%y", gold_placement: "dim:dim_date.full_date"}
  - {source_name: Budget, rename_to: budget, silver_type: "numeric(12,2)", gold_placement: fact_measure}
gold_star:
  fact: {name: gold.fct_budget, business_key: [store, month], measures: [budget], additive_money_measures: [budget]}
  dimensions: [{name: gold.dim_store, surrogate_key: store_sk, attributes: [store]}]
  date_dimension: {name: gold.dim_date}
