table: "bronze.feed"
source_id: "feed"
source_family: "upload"
mapping_version: "3"
bundle_digest: "d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176"
current_stage: "mapping_ready"
stages:
  source_ready:
    source_kind: "csv"
    status: "pass"
    evidence: ["mappings/feed/source-profile.md"]
    blocking_reasons: []
  mapping_ready:
    status: "pass"
    evidence:
      - "mappings/feed/source-map.yaml"
      - "mappings/feed/assumptions.md"
      - "mappings/feed/unresolved-questions.md"
      - "mappings/feed/attestation.json"
    blocking_reasons: []
  silver_ready:
    status: "not_started"
    evidence: []
    blocking_reasons: []
  gold_ready:
    status: "not_started"
    evidence: []
    blocking_reasons: []
  semantic_model_ready:
    status: "not_started"
    evidence: []
    blocking_reasons: []
  dashboard_ready:
    status: "not_started"
    evidence: []
    blocking_reasons: []
  publish_ready:
    status: "not_started"
    evidence: []
    blocking_reasons: []
evidence: []
blocking_reasons: []
approvals:
  - stage: "source_ready"
    owner: "Ana Example (analyst)"
    at: "2026-02-03"
    note: "Signed the profile of the file with the map."
  - stage: "mapping_ready"
    owner: "Ana Example (analyst)"
    at: "2026-02-03"
    note: "Submitted revision 3 with the answers to Q1 Q2 Q3 Q4 ; bundle sha256 d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176"
  - stage: "mapping_ready"
    owner: "Gil Example (governance)"
    at: "2026-02-04"
    note: "Approved revision 3 with the answers to Q1 Q2 Q3 Q4 ; bundle sha256 d2930ea58a43b9dceefcc730290fe054c9a500749f504f0e20237a2d5aaeb176"
last_checked_at: "2026-02-04"
