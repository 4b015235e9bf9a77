# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
unit_tests:
  - name: "test_an_ordinary_row_reaches_silver"
    description: "An ordinary row reaches silver"
    model: "stg_budget"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '12.5', NULL, NULL, 'Example')) AS given (store, jan_24, feb_24, mar_24, total)"
    expect:
      rows:
        - store: "Example"
          month: "2024-01-01"
          budget: "12.50"
  - name: "test_store_is_remapped"
    description: "store is remapped"
    model: "stg_budget"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Nord', '12.5', NULL, NULL, 'Example')) AS given (store, jan_24, feb_24, mar_24, total)"
    expect:
      rows:
        - store: "North"
          month: "2024-01-01"
          budget: "12.50"
  - name: "test_month_is_read_in_the_sources_format"
    description: "month is read in the source's format"
    model: "stg_budget"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '12.5', NULL, NULL, 'Example')) AS given (store, jan_24, feb_24, mar_24, total)"
    expect:
      rows:
        - store: "Example"
          month: "2024-01-01"
          budget: "12.50"
  - name: "test_each_unpivoted_cell_becomes_a_row"
    description: "Each unpivoted cell becomes a row"
    model: "stg_budget"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '12.5', '12.5', '12.5', 'Example')) AS given (store, jan_24, feb_24, mar_24, total)"
    expect:
      rows:
        - store: "Example"
          month: "2024-01-01"
          budget: "12.50"
        - store: "Example"
          month: "2024-02-01"
          budget: "12.50"
        - store: "Example"
          month: "2024-03-01"
          budget: "12.50"
  - name: "test_a_blank_cell_gives_no_row"
    description: "A blank cell gives no row"
    model: "stg_budget"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '12.5', '', ' ', 'Example')) AS given (store, jan_24, feb_24, mar_24, total)"
    expect:
      rows:
        - store: "Example"
          month: "2024-01-01"
          budget: "12.50"
