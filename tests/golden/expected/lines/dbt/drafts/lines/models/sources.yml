# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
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
