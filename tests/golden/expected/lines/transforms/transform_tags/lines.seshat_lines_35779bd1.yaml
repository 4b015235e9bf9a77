# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "seshat-lines"
entity_id: "NXeb0Z-PmzTl98yJ0Gt8t"
"serdes/meta":
  - id: "NXeb0Z-PmzTl98yJ0Gt8t"
    label: "seshat_lines"
    model: "TransformTag"
