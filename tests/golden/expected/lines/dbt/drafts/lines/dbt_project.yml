# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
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
