# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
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
