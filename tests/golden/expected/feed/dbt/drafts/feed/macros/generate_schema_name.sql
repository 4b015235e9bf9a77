-- Seshat Web draft of feed, revision 3, digest 617947a8ffd6c9aef23662301a8e4672b718a9528d3b206c35dfcbf682606692
{# Silver and gold go by those names, without the target's schema in front. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}
