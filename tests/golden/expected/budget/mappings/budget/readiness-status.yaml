table: "bronze.budget"
source_id: "budget"
source_family: "upload"
mapping_version: "3"
bundle_digest: "33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96"
current_stage: "mapping_ready"
stages:
  source_ready:
    source_kind: "csv"
    status: "pass"
    evidence: ["mappings/budget/source-profile.md"]
    blocking_reasons: []
  mapping_ready:
    status: "pass"
    evidence:
      - "mappings/budget/source-map.yaml"
      - "mappings/budget/assumptions.md"
      - "mappings/budget/unresolved-questions.md"
      - "mappings/budget/attestation.json"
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
    note: "Submitted revision 3 with the answers to Q1 Q2 ; bundle sha256 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96"
  - stage: "mapping_ready"
    owner: "Gil Example (governance)"
    at: "2026-02-04"
    note: "Approved revision 3 with the answers to Q1 Q2 ; bundle sha256 33c118b20cf031e0c7f5947264832a57f8424a852359407e0268173fd76bbc96"
last_checked_at: "2026-02-04"
