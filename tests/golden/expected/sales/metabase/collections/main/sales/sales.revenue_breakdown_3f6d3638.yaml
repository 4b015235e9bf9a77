# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "Revenue breakdown"
entity_id: "P202ODPXBYoWG9nZiElUV"
type: "question"
display: "row"
creator_id: "internal@metabase.com"
collection_id: "Piy2iQ7GT8mwPAvqo-IMY"
dataset_query:
  "lib/type": "mbql/query"
  database: "Warehouse"
  stages:
    - "lib/type": "mbql.stage/mbql"
      "source-table": ["Warehouse", "gold", "rpt_sales"]
      aggregation:
        - - "metric"
          - "lib/uuid": "0b1101e7-5859-452b-b9d7-d37eb2afe0f0"
          - "rHE_2XENLmVzuCr3Ad-bc"
      breakout:
        - - "field"
          - "base-type": "type/Text"
          - ["Warehouse", "gold", "rpt_sales", "department"]
      "order-by":
        - - "desc"
          - {}
          - - "aggregation"
            - {}
            - "0b1101e7-5859-452b-b9d7-d37eb2afe0f0"
visualization_settings: {}
dashboard_id: "rIU205hpqzuM4XCKbJUwM"
"serdes/meta":
  - id: "P202ODPXBYoWG9nZiElUV"
    label: "revenue_breakdown"
    model: "Card"
