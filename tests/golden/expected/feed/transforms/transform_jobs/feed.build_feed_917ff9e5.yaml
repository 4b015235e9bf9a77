# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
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
