-- Seshat Web draft of orders, revision 3, digest a5d4bd291e0a3880f738520b98ab291b979b0c9e6dcf7a1bb7ec9510c412f384
{# Silver and gold go by those names, without the target's schema in front. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}
