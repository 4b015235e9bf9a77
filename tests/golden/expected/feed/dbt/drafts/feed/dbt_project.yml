# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
name: "seshat_feed"
profile: "seshat"
"require-dbt-version": ">=1.10.5"
flags:
  send_anonymous_usage_stats: false
  skip_nodes_if_on_run_start_fails: true
  populate_cache: false
"on-run-start": ["{{ prepare_build() }}"]
models:
  seshat_feed:
    "+materialized": "in_place"
    "+tags": ["feed"]
data_tests:
  seshat_feed:
    "+tags": ["feed"]
