table: "bronze.orders"
source_id: "orders"
source_family: "warehouse"
mapping_version: "3"
bundle_digest: "a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384"
current_stage: "mapping_ready"
stages:
  source_ready:
    source_kind: "db-table"
    status: "pass"
    evidence: ["mappings/orders/source-profile.md"]
    blocking_reasons: []
  mapping_ready:
    status: "pass"
    evidence:
      - "mappings/orders/source-map.yaml"
      - "mappings/orders/assumptions.md"
      - "mappings/orders/unresolved-questions.md"
      - "mappings/orders/attestation.json"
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
  - stage: "mapping_ready"
    owner: "Ana Example (analyst)"
    at: "2026-02-03"
    note: "Submitted revision 3 with the answers to Q1 Q2 Q3 Q4 Q5 Q6 Q7 Q8 ; bundle sha256 a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384"
  - stage: "mapping_ready"
    owner: "Gil Example (governance)"
    at: "2026-02-04"
    note: "Approved revision 3 with the answers to Q1 Q2 Q3 Q4 Q5 Q6 Q7 Q8 ; bundle sha256 a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384"
last_checked_at: "2026-02-04"
