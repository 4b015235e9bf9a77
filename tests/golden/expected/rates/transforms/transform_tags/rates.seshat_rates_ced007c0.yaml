# Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
name: "seshat-rates"
entity_id: "ztAHwAh_qyw3HBq0Go5sO"
"serdes/meta":
  - id: "ztAHwAh_qyw3HBq0Go5sO"
    label: "seshat_rates"
    model: "TransformTag"
