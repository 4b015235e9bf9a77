# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
name: "Build orders"
entity_id: "fEzkIIW63AbtdiFHh3xkt"
schedule: "0 0 3 * * ? *"
job_tags:
  - entity_id: "q8UAtT7hGedfHYcSqO84d"
    position: 0
    tag_id: "QRsj7iR-FTP8drre8wMCN"
    "serdes/meta":
      - id: "q8UAtT7hGedfHYcSqO84d"
        model: "TransformJobTransformTag"
"serdes/meta":
  - id: "fEzkIIW63AbtdiFHh3xkt"
    label: "build_orders"
    model: "TransformJob"
