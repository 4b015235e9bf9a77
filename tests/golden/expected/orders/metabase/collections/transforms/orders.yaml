# Seshat Web draft of orders, revision 3, digest 03bfe0298f7dc9e696263baeee5d86e90c97b0106829248bc5ad450a22205aed
name: "orders"
entity_id: "PZGCuh41kaMa0IcInh48S"
description: "Builds silver and gold from bronze.orders."
namespace: "transforms"
slug: "orders"
"serdes/meta":
  - id: "PZGCuh41kaMa0IcInh48S"
    label: "orders"
    model: "Collection"
