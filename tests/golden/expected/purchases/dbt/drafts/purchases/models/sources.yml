# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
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
