# Seshat Web draft of sales, revision 3, digest 7cd3ec79e6dd25c72386af0b0d1f71d0b7028dd7328612faf10a3de2e6dfdbea
seshat:
  target: "warehouse"
  outputs:
    warehouse:
      type: "postgres"
      host: "{{ env_var('ANALYTICS_DB_HOST') }}"
      port: "{{ env_var('ANALYTICS_DB_PORT', '5432') | as_number }}"
      dbname: "{{ env_var('ANALYTICS_DB_NAME') }}"
      user: "{{ env_var('ANALYTICS_DB_USER') }}"
      pass: "{{ env_var('ANALYTICS_DB_PASSWORD', '') }}"
      sslmode: "{{ env_var('ANALYTICS_DB_SSLMODE', 'prefer') }}"
      schema: "silver"
