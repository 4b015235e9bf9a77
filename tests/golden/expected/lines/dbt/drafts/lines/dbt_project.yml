# Seshat Web draft of lines, revision 3, digest 47875fda1b26345ee8a63313161d88add54bb88b01f13c086b3ea2cd1b3ea0b5
name: "seshat_lines"
profile: "seshat"
"require-dbt-version": ">=1.10.5"
flags:
  send_anonymous_usage_stats: false
  skip_nodes_if_on_run_start_fails: true
  populate_cache: false
"on-run-start": ["{{ prepare_build() }}"]
models:
  seshat_lines:
    "+materialized": "in_place"
    "+tags": ["lines"]
data_tests:
  seshat_lines:
    "+tags": ["lines"]
