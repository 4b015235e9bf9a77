# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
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
