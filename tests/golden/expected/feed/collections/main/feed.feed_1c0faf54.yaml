# Seshat Web draft of feed, revision 3, digest 9441562ebfa1e97366d2d0f28ec7494452fc308b7f3d4fa1146e14521adbeb51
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
