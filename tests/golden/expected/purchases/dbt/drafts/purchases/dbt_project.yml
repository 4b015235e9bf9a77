# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
name: "seshat_purchases"
profile: "seshat"
"require-dbt-version": ">=1.10.5"
flags:
  send_anonymous_usage_stats: false
  skip_nodes_if_on_run_start_fails: true
  populate_cache: false
"on-run-start": ["{{ prepare_build() }}"]
models:
  seshat_purchases:
    "+materialized": "in_place"
    "+tags": ["purchases"]
data_tests:
  seshat_purchases:
    "+tags": ["purchases"]
