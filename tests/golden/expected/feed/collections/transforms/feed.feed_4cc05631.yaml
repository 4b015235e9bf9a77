# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
name: "feed"
entity_id: "TMBWMZb_5HG4Xl8EdCpxK"
description: "Builds silver and gold from bronze.feed."
namespace: "transforms"
slug: "feed"
"serdes/meta":
  - id: "TMBWMZb_5HG4Xl8EdCpxK"
    label: "feed"
    model: "Collection"
