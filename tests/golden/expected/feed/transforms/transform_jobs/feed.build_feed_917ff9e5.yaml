# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
name: "Build feed"
entity_id: "kX_55Q8u2Ilbs4zsjdfIt"
schedule: "0 0 3 * * ? *"
job_tags:
  - entity_id: "OKzJ1-tiqiBk5EmnS54JJ"
    position: 0
    tag_id: "RjKOk77Agzl6WUV6vW0tx"
    "serdes/meta":
      - id: "OKzJ1-tiqiBk5EmnS54JJ"
        model: "TransformJobTransformTag"
"serdes/meta":
  - id: "kX_55Q8u2Ilbs4zsjdfIt"
    label: "build_feed"
    model: "TransformJob"
