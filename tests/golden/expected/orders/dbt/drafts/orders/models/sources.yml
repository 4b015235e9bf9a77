# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
sources:
  - name: "bronze"
    schema: "bronze"
    tables:
      - name: "landed"
        identifier: "orders"
        description: "bronze.orders, as it landed."
