# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
name: "lines"
entity_id: "GSgdJOR-EkDkJ5d9afbx5"
description: "Builds silver and gold from bronze.lines."
namespace: "transforms"
slug: "lines"
"serdes/meta":
  - id: "GSgdJOR-EkDkJ5d9afbx5"
    label: "lines"
    model: "Collection"
