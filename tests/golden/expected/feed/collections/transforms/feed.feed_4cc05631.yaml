# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
name: "feed"
entity_id: "TMBWMZb_5HG4Xl8EdCpxK"
description: "Builds silver and gold from bronze.feed."
namespace: "transforms"
slug: "feed"
"serdes/meta":
  - id: "TMBWMZb_5HG4Xl8EdCpxK"
    label: "feed"
    model: "Collection"
