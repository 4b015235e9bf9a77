# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "Build sales"
entity_id: "v310nneYywl0DABM1KT-o"
schedule: "0 0 3 * * ? *"
job_tags:
  - entity_id: "OGjFEJ05aCek3L1dzKqiR"
    position: 0
    tag_id: "3K5RHAU7qpHGfN28GYg3R"
    "serdes/meta":
      - id: "OGjFEJ05aCek3L1dzKqiR"
        model: "TransformJobTransformTag"
"serdes/meta":
  - id: "v310nneYywl0DABM1KT-o"
    label: "build_sales"
    model: "TransformJob"
