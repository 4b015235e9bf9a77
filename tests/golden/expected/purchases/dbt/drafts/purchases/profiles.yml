# Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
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
