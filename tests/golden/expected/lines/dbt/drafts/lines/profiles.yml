# Seshat Web draft of lines, revision 3, digest 410efd3a211100b034d1608c35f5bda0c5f1fb3e58212ec88773e66c8b79ce5d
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
