# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
name: "feed"
entity_id: "TMBWMZb_5HG4Xl8EdCpxK"
description: "Builds silver and gold from bronze.feed."
namespace: "transforms"
slug: "feed"
"serdes/meta":
  - id: "TMBWMZb_5HG4Xl8EdCpxK"
    label: "feed"
    model: "Collection"
