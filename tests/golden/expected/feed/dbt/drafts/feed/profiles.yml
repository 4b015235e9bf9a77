# Seshat Web draft of feed, revision 3, digest b218ef1389ba26bb9c575dd8cb89ee7d20179cf1c7e638db6fb2a84c12a4d893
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
