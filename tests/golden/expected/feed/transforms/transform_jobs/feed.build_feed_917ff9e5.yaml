# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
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
