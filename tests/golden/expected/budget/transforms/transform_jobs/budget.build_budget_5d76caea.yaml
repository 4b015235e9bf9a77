# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "Build budget"
entity_id: "XXbK6j41mH5ZcWohfgwPy"
schedule: "0 0 3 * * ? *"
job_tags:
  - entity_id: "J4XDaExdYW1yGJBISV9GV"
    position: 0
    tag_id: "xe3ergdvO7L5ifGuQ9x1K"
    "serdes/meta":
      - id: "J4XDaExdYW1yGJBISV9GV"
        model: "TransformJobTransformTag"
"serdes/meta":
  - id: "XXbK6j41mH5ZcWohfgwPy"
    label: "build_budget"
    model: "TransformJob"
