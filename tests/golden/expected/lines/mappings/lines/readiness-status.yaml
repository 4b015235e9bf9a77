table: "bronze.lines"
source_id: "lines"
source_family: "upload"
mapping_version: "3"
bundle_digest: "8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c"
current_stage: "mapping_ready"
stages:
  source_ready:
    source_kind: "csv"
    status: "pass"
    evidence: ["mappings/lines/source-profile.md"]
    blocking_reasons: []
  mapping_ready:
    status: "pass"
    evidence:
      - "mappings/lines/source-map.yaml"
      - "mappings/lines/assumptions.md"
      - "mappings/lines/unresolved-questions.md"
      - "mappings/lines/attestation.json"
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
    note: "Submitted revision 3 with the answers to Q1 Q2 Q3 ; bundle sha256 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c"
  - stage: "mapping_ready"
    owner: "Gil Example (governance)"
    at: "2026-02-04"
    note: "Approved revision 3 with the answers to Q1 Q2 Q3 ; bundle sha256 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c"
last_checked_at: "2026-02-04"
