# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
name: "lines"
entity_id: "lcpscUfoCRrae59E1Zgog"
description: "Metrics and dashboards of lines, from its approved map."
namespace: null
slug: "lines"
is_remote_synced: true
"serdes/meta":
  - id: "lcpscUfoCRrae59E1Zgog"
    label: "lines"
    model: "Collection"
