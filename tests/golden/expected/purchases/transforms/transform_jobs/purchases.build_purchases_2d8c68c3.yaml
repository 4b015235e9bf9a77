# Seshat Web draft of purchases, revision 3, digest d0a0cc11a3cd60cd09910cc4383a8f34a25b6ef41e81b1fc1f89dacadeb85383
name: "Build purchases"
entity_id: "LYxow2NbnR7Hag96LTASc"
schedule: "0 0 3 * * ? *"
job_tags:
  - entity_id: "F_GARor6wkhk8RuuTuvu0"
    position: 0
    tag_id: "pcoQo_9HGFeFAUvqKJWXC"
    "serdes/meta":
      - id: "F_GARor6wkhk8RuuTuvu0"
        model: "TransformJobTransformTag"
"serdes/meta":
  - id: "LYxow2NbnR7Hag96LTASc"
    label: "build_purchases"
    model: "TransformJob"
