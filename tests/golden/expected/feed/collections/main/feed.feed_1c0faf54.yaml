# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
name: "feed"
entity_id: "HA-vVHnk9DQOfKPQyHxcJ"
description: "Metrics and dashboards of feed, from its approved map."
namespace: null
slug: "feed"
is_remote_synced: true
"serdes/meta":
  - id: "HA-vVHnk9DQOfKPQyHxcJ"
    label: "feed"
    model: "Collection"
