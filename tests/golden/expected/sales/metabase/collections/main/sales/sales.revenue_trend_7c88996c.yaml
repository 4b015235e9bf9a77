# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "Revenue trend"
entity_id: "fIiZbMqllxin-gfNLxpOW"
type: "question"
display: "line"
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
          - "lib/uuid": "edd425dc-10f6-40f1-b987-65723d90cf11"
          - "rHE_2XENLmVzuCr3Ad-bc"
      breakout:
        - - "field"
          - "base-type": "type/Date"
            "temporal-unit": "month"
          - ["Warehouse", "gold", "rpt_sales", "sold_on"]
visualization_settings: {}
dashboard_id: "rIU205hpqzuM4XCKbJUwM"
"serdes/meta":
  - id: "fIiZbMqllxin-gfNLxpOW"
    label: "revenue_trend"
    model: "Card"
