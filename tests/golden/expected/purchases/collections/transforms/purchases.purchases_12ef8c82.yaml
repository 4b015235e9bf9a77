# Seshat Web draft of purchases, revision 3, digest d0a0cc11a3cd60cd09910cc4383a8f34a25b6ef41e81b1fc1f89dacadeb85383
name: "purchases"
entity_id: "Eu-MgmywC5iQw-PZdTt9Q"
description: "Builds silver and gold from bronze.purchases."
namespace: "transforms"
slug: "purchases"
"serdes/meta":
  - id: "Eu-MgmywC5iQw-PZdTt9Q"
    label: "purchases"
    model: "Collection"
