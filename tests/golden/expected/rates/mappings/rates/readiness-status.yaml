table: "bronze.rates"
source_id: "rates"
source_family: "upload"
mapping_version: "3"
bundle_digest: "d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff"
current_stage: "mapping_ready"
stages:
  source_ready:
    source_kind: "csv"
    status: "pass"
    evidence: ["mappings/rates/source-profile.md"]
    blocking_reasons: []
  mapping_ready:
    status: "pass"
    evidence:
      - "mappings/rates/source-map.yaml"
      - "mappings/rates/assumptions.md"
      - "mappings/rates/unresolved-questions.md"
      - "mappings/rates/attestation.json"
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
    note: "Submitted revision 3 with the answers to Q1 ; bundle sha256 d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff"
  - stage: "mapping_ready"
    owner: "Gil Example (governance)"
    at: "2026-02-04"
    note: "Approved revision 3 with the answers to Q1 ; bundle sha256 d846d0db4a28a7bf3c1678661b8fe5334b8c35f0f96a70de77224aae106d7fff"
last_checked_at: "2026-02-04"
