# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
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
