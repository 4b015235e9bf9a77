# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
name: "seshat-lines"
entity_id: "NXeb0Z-PmzTl98yJ0Gt8t"
"serdes/meta":
  - id: "NXeb0Z-PmzTl98yJ0Gt8t"
    label: "seshat_lines"
    model: "TransformTag"
