# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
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
