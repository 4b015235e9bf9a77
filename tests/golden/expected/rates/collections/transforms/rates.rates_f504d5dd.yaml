# Seshat Web draft of rates, revision 3, digest d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff
name: "rates"
entity_id: "9QTV3QIcIsxmZShTTd5--"
description: "Builds silver and gold from bronze.rates."
namespace: "transforms"
slug: "rates"
"serdes/meta":
  - id: "9QTV3QIcIsxmZShTTd5--"
    label: "rates"
    model: "Collection"
