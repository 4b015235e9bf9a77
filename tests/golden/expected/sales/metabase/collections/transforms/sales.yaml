# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "sales"
entity_id: "ly83rCFJi0JaiBo4BolRB"
description: "Builds silver and gold from bronze.sales."
namespace: "transforms"
slug: "sales"
"serdes/meta":
  - id: "ly83rCFJi0JaiBo4BolRB"
    label: "sales"
    model: "Collection"
