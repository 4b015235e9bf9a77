# Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
name: "orders"
entity_id: "PZGCuh41kaMa0IcInh48S"
description: "Builds silver and gold from bronze.orders."
namespace: "transforms"
slug: "orders"
"serdes/meta":
  - id: "PZGCuh41kaMa0IcInh48S"
    label: "orders"
    model: "Collection"
