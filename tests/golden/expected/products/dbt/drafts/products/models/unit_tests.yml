# Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
unit_tests:
  - name: "test_an_ordinary_row_reaches_silver"
    description: "An ordinary row reaches silver"
    model: "stg_products"
    given:
      - input: "source('bronze', 'landed')"
        format: "sql"
        rows: "SELECT * FROM (VALUES ('Example', 'Example', 'Example')) AS given (code, name, category)"
    expect:
      rows:
        - product_id: "Example"
          product_name: "Example"
          category: "Example"
