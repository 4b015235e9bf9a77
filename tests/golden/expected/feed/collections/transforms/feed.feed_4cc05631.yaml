# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
name: "feed"
entity_id: "TMBWMZb_5HG4Xl8EdCpxK"
description: "Builds silver and gold from bronze.feed."
namespace: "transforms"
slug: "feed"
"serdes/meta":
  - id: "TMBWMZb_5HG4Xl8EdCpxK"
    label: "feed"
    model: "Collection"
