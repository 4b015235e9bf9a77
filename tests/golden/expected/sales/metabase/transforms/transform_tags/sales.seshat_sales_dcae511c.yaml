# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "seshat-sales"
entity_id: "3K5RHAU7qpHGfN28GYg3R"
"serdes/meta":
  - id: "3K5RHAU7qpHGfN28GYg3R"
    label: "seshat_sales"
    model: "TransformTag"
