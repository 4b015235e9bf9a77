# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "budget"
entity_id: "i0qSfgk6HAoaRfJnAdbF0"
description: "Metrics and dashboards of budget, from its approved map."
namespace: null
slug: "budget"
is_remote_synced: true
"serdes/meta":
  - id: "i0qSfgk6HAoaRfJnAdbF0"
    label: "budget"
    model: "Collection"
