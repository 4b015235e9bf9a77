# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
unit_tests:
  - name: "test_an_ordinary_row_reaches_silver"
    description: "An ordinary row reaches silver"
    model: "stg_purchases"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2024-03-25', 'Example', '12.5')) AS given (order_id, ordered_on, currency, freight)"
      - input: "source('silver', 'rates')"
        format: "sql"
        rows: "SELECT currency::text, valid_from::date, rate::numeric(8,4) FROM (VALUES ('Example', '2024-03-25', '12.5000')) AS given (currency, valid_from, rate)"
    expect:
      rows:
        - order_id: "Example"
          ordered_on: "2024-03-25"
          currency: "Example"
          freight: "12.50"
          rate: "12.5000"
  - name: "test_lookup_fx_takes_from_the_row_that_matches"
    description: "Lookup fx takes from the row that matches"
    model: "stg_purchases"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2024-03-25', 'Example', '12.5')) AS given (order_id, ordered_on, currency, freight)"
      - input: "source('silver', 'rates')"
        format: "sql"
        rows: "SELECT currency::text, valid_from::date, rate::numeric(8,4) FROM (VALUES ('Other', '2024-03-25', '2.0000'), ('Example', '2024-03-25', '12.5000')) AS given (currency, valid_from, rate)"
    expect:
      rows:
        - order_id: "Example"
          ordered_on: "2024-03-25"
          currency: "Example"
          freight: "12.50"
          rate: "12.5000"
  - name: "test_lookup_fx_takes_the_row_whose_valid_from_eq"
    description: "Lookup fx takes the row whose valid_from equals ours"
    model: "stg_purchases"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2024-03-25', 'Example', '12.5')) AS given (order_id, ordered_on, currency, freight)"
      - input: "source('silver', 'rates')"
        format: "sql"
        rows: "SELECT currency::text, valid_from::date, rate::numeric(8,4) FROM (VALUES ('Example', '2024-03-24', '2.0000'), ('Example', '2024-03-25', '12.5000'), ('Example', '2024-03-26', '2.0000')) AS given (currency, valid_from, rate)"
    expect:
      rows:
        - order_id: "Example"
          ordered_on: "2024-03-25"
          currency: "Example"
          freight: "12.50"
          rate: "12.5000"
  - name: "test_lookup_fx_takes_the_latest_row_before_ours"
    description: "Lookup fx takes the latest row before ours"
    model: "stg_purchases"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2024-03-25', 'Example', '12.5')) AS given (order_id, ordered_on, currency, freight)"
      - input: "source('silver', 'rates')"
        format: "sql"
        rows: "SELECT currency::text, valid_from::date, rate::numeric(8,4) FROM (VALUES ('Example', '2024-03-23', '2.0000'), ('Example', '2024-03-24', '12.5000'), ('Example', '2024-03-26', '2.0000')) AS given (currency, valid_from, rate)"
    expect:
      rows:
        - order_id: "Example"
          ordered_on: "2024-03-25"
          currency: "Example"
          freight: "12.50"
          rate: "12.5000"
