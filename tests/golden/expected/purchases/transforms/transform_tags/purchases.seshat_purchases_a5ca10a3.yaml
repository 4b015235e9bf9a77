# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
name: "seshat-purchases"
entity_id: "pcoQo_9HGFeFAUvqKJWXC"
"serdes/meta":
  - id: "pcoQo_9HGFeFAUvqKJWXC"
    label: "seshat_purchases"
    model: "TransformTag"
