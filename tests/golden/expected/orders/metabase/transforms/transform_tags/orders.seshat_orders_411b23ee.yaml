# Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
name: "seshat-orders"
entity_id: "QRsj7iR-FTP8drre8wMCN"
"serdes/meta":
  - id: "QRsj7iR-FTP8drre8wMCN"
    label: "seshat_orders"
    model: "TransformTag"
