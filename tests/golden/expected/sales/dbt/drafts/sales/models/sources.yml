# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
sources:
  - name: "bronze"
    schema: "bronze"
    tables:
      - name: "landed"
        identifier: "sales"
        description: "sample, as it landed."
