# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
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
