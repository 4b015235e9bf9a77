# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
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
