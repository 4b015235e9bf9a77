# Seshat Web draft of products, revision 3, digest 0b1f9dffd3bf253a5bb5a090278e18ad62b4420d44f39bd3dded1f928bad6920
name: "products"
entity_id: "RPBlG7okZF2wVaIEls0PT"
description: "Builds silver and gold from bronze.products."
namespace: "transforms"
slug: "products"
"serdes/meta":
  - id: "RPBlG7okZF2wVaIEls0PT"
    label: "products"
    model: "Collection"
