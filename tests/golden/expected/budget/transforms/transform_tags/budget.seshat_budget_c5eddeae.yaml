# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "seshat-budget"
entity_id: "xe3ergdvO7L5ifGuQ9x1K"
"serdes/meta":
  - id: "xe3ergdvO7L5ifGuQ9x1K"
    label: "seshat_budget"
    model: "TransformTag"
