# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
name: "lines"
entity_id: "GSgdJOR-EkDkJ5d9afbx5"
description: "Builds silver and gold from bronze.lines."
namespace: "transforms"
slug: "lines"
"serdes/meta":
  - id: "GSgdJOR-EkDkJ5d9afbx5"
    label: "lines"
    model: "Collection"
