# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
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
