# Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
name: "products"
entity_id: "E0oTcfcshHbe7Vz5jBUcU"
description: "Metrics and dashboards of products, from its approved map."
namespace: null
slug: "products"
is_remote_synced: true
"serdes/meta":
  - id: "E0oTcfcshHbe7Vz5jBUcU"
    label: "products"
    model: "Collection"
