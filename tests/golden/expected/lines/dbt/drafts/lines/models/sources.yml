# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
sources:
  - name: "bronze"
    schema: "bronze"
    tables:
      - name: "landed"
        identifier: "lines"
        description: "sample, as it landed."
  - name: "silver"
    tables:
      - name: "purchases"
        description: "The map of purchases builds it."
      - name: "products"
        description: "The map of products builds it."
  - name: "gold"
    tables:
      - name: "dim_product"
        description: "The map of products builds it."
