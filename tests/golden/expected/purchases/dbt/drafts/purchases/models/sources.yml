# Seshat Web draft of purchases, revision 3, digest d0a0cc11a3cd60cd09910cc4383a8f34a25b6ef41e81b1fc1f89dacadeb85383
sources:
  - name: "bronze"
    schema: "bronze"
    tables:
      - name: "landed"
        identifier: "purchases"
        description: "sample, as it landed."
  - name: "silver"
    tables:
      - name: "rates"
        description: "The map of rates builds it."
