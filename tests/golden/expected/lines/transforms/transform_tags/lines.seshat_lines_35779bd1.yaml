# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
name: "seshat-lines"
entity_id: "NXeb0Z-PmzTl98yJ0Gt8t"
"serdes/meta":
  - id: "NXeb0Z-PmzTl98yJ0Gt8t"
    label: "seshat_lines"
    model: "TransformTag"
