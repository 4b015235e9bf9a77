# Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
seshat:
  target: "warehouse"
  outputs:
    warehouse:
      type: "postgres"
      host: "{{ env_var('ANALYTICS_DB_HOST') }}"
      port: "{{ (env_var('ANALYTICS_DB_PORT', '') or '5432') | as_number }}"
      dbname: "{{ env_var('ANALYTICS_DB_NAME') }}"
      user: "{{ env_var('ANALYTICS_DB_USER') }}"
      pass: "{{ env_var('ANALYTICS_DB_PASSWORD', '') }}"
      sslmode: "{{ env_var('ANALYTICS_DB_SSLMODE', '') or 'prefer' }}"
      schema: "silver"
