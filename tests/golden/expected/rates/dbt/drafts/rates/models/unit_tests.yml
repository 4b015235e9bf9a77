# Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
unit_tests:
  - name: "test_an_ordinary_row_reaches_silver"
    description: "An ordinary row reaches silver"
    model: "stg_rates"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2024-03-25', '12.5')) AS given (currency, since, rate)"
    expect:
      rows:
        - currency: "Example"
          valid_from: "2024-03-25"
          rate: "12.5000"
