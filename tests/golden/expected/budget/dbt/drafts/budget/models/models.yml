# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
models:
  - name: "stg_budget"
    description: "Grain: one row for each store and month. Key: store, month."
    columns:
      - name: "store"
        data_type: "text"
        description: "From Store."
        data_tests: ["not_null"]
      - name: "month"
        data_type: "date"
        description: "From Month."
        data_tests: ["not_null"]
      - name: "budget"
        data_type: "numeric(12,2)"
        description: "From Budget."
  - name: "dim_store"
    description: "Grain: one row for each store, and the unknown member. Key: store_sk."
    columns:
      - name: "store_sk"
        data_type: "bigint"
        description: "The key of gold.dim_store."
        data_tests: ["not_null", "unique"]
      - name: "store"
        data_type: "text"
        description: "From Store."
  - name: "dim_date"
    description: "Grain: one row for each day. Key: date_sk."
    columns:
      - name: "date_sk"
        data_type: "integer"
        description: "The key of gold.dim_date."
        data_tests: ["not_null", "unique"]
      - name: "full_date"
        data_type: "date"
        description: "The day's full date."
      - name: "year"
        data_type: "smallint"
        description: "The day's year."
      - name: "quarter"
        data_type: "smallint"
        description: "The day's quarter."
      - name: "month"
        data_type: "smallint"
        description: "The day's month."
      - name: "month_name"
        data_type: "text"
        description: "The day's month name."
      - name: "day"
        data_type: "smallint"
        description: "The day's day."
      - name: "day_name"
        data_type: "text"
        description: "The day's day name."
      - name: "iso_week"
        data_type: "smallint"
        description: "The day's iso week."
      - name: "is_weekend"
        data_type: "boolean"
        description: "The day's is weekend."
  - name: "fct_budget"
    description: "Grain: one row for each store and month. Key: store, month."
    columns:
      - name: "store"
        data_type: "text"
        description: "From Store."
        data_tests: ["not_null"]
      - name: "month"
        data_type: "date"
        description: "From Month."
        data_tests: ["not_null"]
      - name: "store_sk"
        data_type: "bigint"
        description: "The key of gold.dim_store."
        data_tests:
          - "not_null"
          - relationships:
              arguments:
                to: "ref('dim_store')"
                field: "store_sk"
      - name: "date_sk"
        data_type: "integer"
        description: "The key of gold.dim_date."
        data_tests:
          - "not_null"
          - relationships:
              arguments:
                to: "ref('dim_date')"
                field: "date_sk"
      - name: "budget"
        data_type: "numeric(12,2)"
        description: "From Budget."
