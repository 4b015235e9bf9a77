# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
name: "purchases"
entity_id: "Eu-MgmywC5iQw-PZdTt9Q"
description: "Builds silver and gold from bronze.purchases."
namespace: "transforms"
slug: "purchases"
"serdes/meta":
  - id: "Eu-MgmywC5iQw-PZdTt9Q"
    label: "purchases"
    model: "Collection"
