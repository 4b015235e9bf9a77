# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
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
