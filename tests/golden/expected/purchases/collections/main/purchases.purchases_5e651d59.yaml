# Seshat Web draft of purchases, revision 3, digest d0a0cc11a3cd60cd09910cc4383a8f34a25b6ef41e81b1fc1f89dacadeb85383
name: "purchases"
entity_id: "XmUdWY1mmhquSJoDbFrgh"
description: "Metrics and dashboards of purchases, from its approved map."
namespace: null
slug: "purchases"
is_remote_synced: true
"serdes/meta":
  - id: "XmUdWY1mmhquSJoDbFrgh"
    label: "purchases"
    model: "Collection"
