# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
name: "seshat_sales"
profile: "seshat"
"require-dbt-version": ">=1.10.5"
flags:
  send_anonymous_usage_stats: false
  skip_nodes_if_on_run_start_fails: true
  populate_cache: false
"on-run-start": ["{{ prepare_build() }}"]
models:
  seshat_sales:
    "+materialized": "table"
    "+tags": ["sales"]
data_tests:
  seshat_sales:
    "+tags": ["sales"]
