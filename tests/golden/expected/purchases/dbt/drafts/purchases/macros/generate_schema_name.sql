-- Seshat Web draft of purchases, revision 3, digest 9b9d5bb33b97a0111cfe30d7cbabe8b810d827b9104a30c32c8dedb4cdb4cefd
{# Silver and gold go by those names, without the target's schema in front. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}
