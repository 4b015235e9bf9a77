# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
name: "seshat-orders"
entity_id: "QRsj7iR-FTP8drre8wMCN"
"serdes/meta":
  - id: "QRsj7iR-FTP8drre8wMCN"
    label: "seshat_orders"
    model: "TransformTag"
