# Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
name: "orders"
entity_id: "H2G8QNlIlgc2ZWKhymUuh"
description: "Metrics and dashboards of orders, from its approved map."
namespace: null
slug: "orders"
"serdes/meta":
  - id: "H2G8QNlIlgc2ZWKhymUuh"
    label: "orders"
    model: "Collection"
