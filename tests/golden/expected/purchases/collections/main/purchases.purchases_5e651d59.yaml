# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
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
