# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
name: "seshat-feed"
entity_id: "RjKOk77Agzl6WUV6vW0tx"
"serdes/meta":
  - id: "RjKOk77Agzl6WUV6vW0tx"
    label: "seshat_feed"
    model: "TransformTag"
