# Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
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
