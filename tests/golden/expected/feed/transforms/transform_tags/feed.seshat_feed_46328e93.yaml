# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
name: "seshat-feed"
entity_id: "RjKOk77Agzl6WUV6vW0tx"
"serdes/meta":
  - id: "RjKOk77Agzl6WUV6vW0tx"
    label: "seshat_feed"
    model: "TransformTag"
