# Seshat Web draft of feed, revision 3, digest d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176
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
