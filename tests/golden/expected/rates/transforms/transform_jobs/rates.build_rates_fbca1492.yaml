# Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
name: "Build rates"
entity_id: "-8oUkumTSIhdQj7_9ihIn"
schedule: "0 0 3 * * ? *"
job_tags:
  - entity_id: "TYSqAC9IiwzazBWKiaut1"
    position: 0
    tag_id: "ztAHwAh_qyw3HBq0Go5sO"
    "serdes/meta":
      - id: "TYSqAC9IiwzazBWKiaut1"
        model: "TransformJobTransformTag"
"serdes/meta":
  - id: "-8oUkumTSIhdQj7_9ihIn"
    label: "build_rates"
    model: "TransformJob"
