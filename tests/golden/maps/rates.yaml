# Made-up exchange rates, each in force until the currency's next.
meta: {table_id: rates, grain: one row = one rate from one day on, primary_key: [currency, valid_from]}
columns:
  - {source_name: currency, rename_to: currency, silver_type: text, gold_placement: "dim:dim_rate.currency"}
  - {source_name: since, rename_to: valid_from, silver_type: date, gold_placement: "dim:dim_rate.valid_from"}
  - {source_name: rate, rename_to: rate, silver_type: "numeric(8,4)", gold_placement: "dim:dim_rate.rate"}
gold_star:
  dimensions:
    - {name: gold.dim_rate, surrogate_key: rate_sk, attributes: [currency, valid_from, rate], natural_key: [currency, valid_from]}
