# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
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
