# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
name: "seshat-feed"
entity_id: "RjKOk77Agzl6WUV6vW0tx"
"serdes/meta":
  - id: "RjKOk77Agzl6WUV6vW0tx"
    label: "seshat_feed"
    model: "TransformTag"
