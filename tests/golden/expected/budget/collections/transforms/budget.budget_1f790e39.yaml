# Seshat Web draft of budget, revision 3, digest 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96
name: "budget"
entity_id: "H3kOORbJSLSWSE33ZMxrt"
description: "Builds silver and gold from bronze.budget."
namespace: "transforms"
slug: "budget"
"serdes/meta":
  - id: "H3kOORbJSLSWSE33ZMxrt"
    label: "budget"
    model: "Collection"
