# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "sales"
entity_id: "Piy2iQ7GT8mwPAvqo-IMY"
description: "Metrics and dashboards of sales, from its approved map."
namespace: null
slug: "sales"
"serdes/meta":
  - id: "Piy2iQ7GT8mwPAvqo-IMY"
    label: "sales"
    model: "Collection"
