# Seshat Web draft of lines, revision 3, digest 8dace58fc189d56153ffdc721025afe466559bd38dbcde14b933480b3309146c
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
