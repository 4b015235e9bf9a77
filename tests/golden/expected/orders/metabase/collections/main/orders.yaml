# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
name: "orders"
entity_id: "H2G8QNlIlgc2ZWKhymUuh"
description: "Metrics and dashboards of orders, from its approved map."
namespace: null
slug: "orders"
"serdes/meta":
  - id: "H2G8QNlIlgc2ZWKhymUuh"
    label: "orders"
    model: "Collection"
