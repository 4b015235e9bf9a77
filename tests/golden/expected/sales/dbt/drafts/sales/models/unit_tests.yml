# Seshat Web draft of sales, revision 3, digest d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387
unit_tests:
  - name: "test_an_ordinary_row_reaches_silver"
    description: "An ordinary row reaches silver"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_filter_f1_drops_its_row"
    description: "Filter F1 drops its row"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'it''s a test')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows: []
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_filter_f3_drops_its_row"
    description: "Filter F3 drops its row"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '31.12.2023', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows: []
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_sold_on_is_read_in_the_sources_format"
    description: "sold_on is read in the source's format"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_item_has_its_encoding_repaired"
    description: "item has its encoding repaired"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'CafÃ©', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Café"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "Drinks"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_item_reads_a_null_token_as_missing"
    description: "item reads a null token as missing"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'ERROR', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "UNKNOWN"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNKNOWN"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_item_is_remapped"
    description: "item is remapped"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Tee', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Tea"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "Drinks"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_a_missing_item_gets_its_sentinel"
    description: "A missing item gets its sentinel"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', '', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "UNKNOWN"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNKNOWN"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_shelf_is_put_in_upper_case"
    description: "shelf is put in upper case"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Mixed Case', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "MIXED CASE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_a_missing_qty_is_worked_out"
    description: "A missing qty is worked out"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "1"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.3500"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_a_missing_qty_gets_its_fill"
    description: "A missing qty gets its fill"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '', '', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "1"
          price: null
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.3500"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_price_is_read_in_the_sources_format"
    description: "price is read in the source's format"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€-1.234,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "-1234.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_total_is_read_in_the_sources_format"
    description: "total is read in the source's format"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '-1,234.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "-1234.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "-1234.8000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_a_missing_total_is_worked_out"
    description: "A missing total is worked out"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "25.00"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "24.7000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_is_member_reads_its_word_for_true"
    description: "is_member reads its word for true"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'ja', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_is_member_reads_its_word_for_false"
    description: "is_member reads its word for false"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'nein', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "false"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_buyer_is_hashed"
    description: "buyer is hashed"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Other', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_is_return_is_true"
    description: "is_return is true"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('C', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "C"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "true"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_is_return_is_false"
    description: "is_return is false"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_is_bulk_is_true"
    description: "is_bulk is true"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', '', 'Example', '3', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "UNKNOWN"
          shelf: "EXAMPLE"
          qty: "3"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "true"
          department: "UNKNOWN"
          net: "12.0500"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_is_bulk_is_false"
    description: "is_bulk is false"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Cake', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Cake"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "Food"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_department_groups_a_listed_value"
    description: "department groups a listed value"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Tea', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Tea"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "Drinks"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_department_meets_a_value_that_is_not_listed"
    description: "department meets a value that is not listed"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_net_is_worked_out"
    description: "net is worked out"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
  - name: "test_filter_f2_keeps_one_of_two_equal_rows"
    description: "Filter F2 keeps one of two equal rows"
    model: "stg_sales"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example'), ('Example', '2', '25.03.2024', '14:30:00', 'Example', 'Example', '2', '€12,5', '12.5', 'true', 'Example', 'Example')) AS given (receipt, line, sold_on, time, item, shelf, qty, price, total, member, e_mail, note)"
    expect:
      rows:
        - receipt_no: "Example"
          line_no: "2"
          sold_on: "2024-03-25"
          sold_at: "14:30:00"
          item: "Example"
          shelf: "EXAMPLE"
          qty: "2"
          price: "12.50"
          total: "12.50"
          is_member: "true"
          is_return: "false"
          is_bulk: "false"
          department: "UNMAPPED"
          net: "12.2000"
    overrides:
      macros:
        hash_key: "'made-up'"
