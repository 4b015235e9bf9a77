table: "bronze.purchases"
source_id: "purchases"
source_family: "upload"
mapping_version: "3"
bundle_digest: "9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd"
current_stage: "mapping_ready"
stages:
  source_ready:
    source_kind: "csv"
    status: "pass"
    evidence: ["mappings/purchases/source-profile.md"]
    blocking_reasons: []
  mapping_ready:
    status: "pass"
    evidence:
      - "mappings/purchases/source-map.yaml"
      - "mappings/purchases/assumptions.md"
      - "mappings/purchases/unresolved-questions.md"
      - "mappings/purchases/attestation.json"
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
    note: "Submitted revision 3 with the answers to Q1 Q2 ; bundle sha256 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd"
  - stage: "mapping_ready"
    owner: "Gil Example (governance)"
    at: "2026-02-04"
    note: "Approved revision 3 with the answers to Q1 Q2 ; bundle sha256 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd"
last_checked_at: "2026-02-04"
