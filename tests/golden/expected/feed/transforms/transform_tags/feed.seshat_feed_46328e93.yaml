# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "seshat-feed"
entity_id: "RjKOk77Agzl6WUV6vW0tx"
"serdes/meta":
  - id: "RjKOk77Agzl6WUV6vW0tx"
    label: "seshat_feed"
    model: "TransformTag"
