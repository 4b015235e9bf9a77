# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "Build lines"
entity_id: "ZO1-kGnr5Uy_xK-T3JSeJ"
schedule: "0 0 3 * * ? *"
job_tags:
  - entity_id: "HAUfedreYJWhx6klU4IUc"
    position: 0
    tag_id: "NXeb0Z-PmzTl98yJ0Gt8t"
    "serdes/meta":
      - id: "HAUfedreYJWhx6klU4IUc"
        model: "TransformJobTransformTag"
"serdes/meta":
  - id: "ZO1-kGnr5Uy_xK-T3JSeJ"
    label: "build_lines"
    model: "TransformJob"
