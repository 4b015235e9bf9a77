table: "bronze.sales"
source_id: "sales"
source_family: "upload"
mapping_version: "3"
bundle_digest: "d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387"
current_stage: "mapping_ready"
stages:
  source_ready:
    source_kind: "csv"
    status: "pass"
    evidence: ["mappings/sales/source-profile.md"]
    blocking_reasons: []
  mapping_ready:
    status: "pass"
    evidence:
      - "mappings/sales/source-map.yaml"
      - "mappings/sales/assumptions.md"
      - "mappings/sales/unresolved-questions.md"
      - "mappings/sales/attestation.json"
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
    note: "Submitted revision 3 with the answers to Q1 Q2 Q3 Q4 Q5 Q6 Q7 Q8 Q9 Q10 Q11 Q12 ; bundle sha256 d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387"
  - stage: "mapping_ready"
    owner: "Gil Example (governance)"
    at: "2026-02-04"
    note: "Approved revision 3 with the answers to Q1 Q2 Q3 Q4 Q5 Q6 Q7 Q8 Q9 Q10 Q11 Q12 ; bundle sha256 d2bfc26ecac3bf435931a0e70c7c1ed2e0afaa19651f0a078cd4d53a305a2387"
last_checked_at: "2026-02-04"
