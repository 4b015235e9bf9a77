# Seshat Web draft of purchases, revision 3, digest d0a0cc11a3cd60cd09910cc4383a8f34a25b6ef41e81b1fc1f89dacadeb85383
name: "seshat-purchases"
entity_id: "pcoQo_9HGFeFAUvqKJWXC"
"serdes/meta":
  - id: "pcoQo_9HGFeFAUvqKJWXC"
    label: "seshat_purchases"
    model: "TransformTag"
