# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
name: "lines"
entity_id: "GSgdJOR-EkDkJ5d9afbx5"
description: "Builds silver and gold from bronze.lines."
namespace: "transforms"
slug: "lines"
"serdes/meta":
  - id: "GSgdJOR-EkDkJ5d9afbx5"
    label: "lines"
    model: "Collection"
