-- Seshat Web draft of orders, revision 3, digest 7b15e2604083c592679feed50b8025f1c45381183e81b1505bdf0cf9ee711f57
{# Silver and gold go by those names, without the target's schema in front. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}
