# Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
models:
  - name: "stg_rates"
    description: "Grain: one row = one rate from one day on. Key: currency, valid_from."
    columns:
      - name: "currency"
        data_type: "text"
        description: "From currency."
        data_tests: ["not_null"]
      - name: "valid_from"
        data_type: "date"
        description: "From since."
        data_tests: ["not_null"]
      - name: "rate"
        data_type: "numeric(8,4)"
        description: "From rate."
  - name: "dim_rate"
    description: "Grain: one row for each currency, valid_from, and the unknown member. Key: rate_sk."
    columns:
      - name: "rate_sk"
        data_type: "bigint"
        description: "The key of gold.dim_rate."
        data_tests: ["not_null", "unique"]
      - name: "currency"
        data_type: "text"
        description: "From currency."
      - name: "valid_from"
        data_type: "date"
        description: "From since."
      - name: "rate"
        data_type: "numeric(8,4)"
        description: "From rate."
