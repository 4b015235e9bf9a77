# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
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
