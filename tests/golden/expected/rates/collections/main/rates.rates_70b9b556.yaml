# Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
name: "rates"
entity_id: "cLm1Vom3sp-84DEpkvA2J"
description: "Metrics and dashboards of rates, from its approved map."
namespace: null
slug: "rates"
is_remote_synced: true
"serdes/meta":
  - id: "cLm1Vom3sp-84DEpkvA2J"
    label: "rates"
    model: "Collection"
