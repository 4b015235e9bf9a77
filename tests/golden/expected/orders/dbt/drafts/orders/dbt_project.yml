# Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
name: "seshat_orders"
profile: "seshat"
"require-dbt-version": ">=1.10.5"
flags:
  send_anonymous_usage_stats: false
"on-run-start": ["{{ prepare_build() }}"]
models:
  seshat_orders:
    "+materialized": "table"
    "+tags": ["orders"]
data_tests:
  seshat_orders:
    "+tags": ["orders"]
