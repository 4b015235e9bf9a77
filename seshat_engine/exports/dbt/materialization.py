"""The materialization of every model: in place, and incremental where a column was chosen for that."""

from seshat_engine.exports.dbt.properties import model_name, reference
from seshat_engine.sql import in_place
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.dialects import HASH_KEY
from seshat_engine.sql.incremental import steps
from seshat_engine.sql.incremental.choice import is_incremental
from seshat_engine.sql.quoting import indented


def materialization(blueprint: Blueprint) -> str:
    opening, query, procedures = "", "sql", in_place.PROCEDURES
    if is_incremental(blueprint):
        opening, query, procedures = indented(_opening(blueprint)), "query", f"{procedures}\n\n{steps.PROCEDURES}"
    return f"""\
{{# Deploys a table as the migrations do, in one transaction. dbt's own way drops the table, and every view on it. #}}
{{% materialization in_place, adapter='postgres' %}}
{opening}\
    {{% call statement('procedures') %}}{{{{ deploy_procedures() }}}}{{% endcall %}}
    {{% if env_var('SESHAT_HASH_KEY', '') %}}
        {{# As a parameter, which dbt does not log. #}}
        {{% do adapter.add_query("SET LOCAL {HASH_KEY} = %s", bindings=[env_var('SESHAT_HASH_KEY')]) %}}
    {{% endif %}}
    {{{{ run_hooks(pre_hooks) }}}}
    {{% call statement('main') %}}
        {in_place.CREATE_NEW_ROWS} AS
        {{{{ {query} }}}}
    {{% endcall %}}
    {{{{ run_hooks(post_hooks) }}}}
    {{% do adapter.commit() %}}
    {{{{ return({{'relations': [this.incorporate(type='table')]}}) }}}}
{{% endmaterialization %}}

{{% macro deploy_procedures() %}}
{procedures}
{{% endmacro %}}"""


def _opening(blueprint: Blueprint) -> str:
    """The models keep the full build's queries, so that unit tests and `dbt show` run without the hooks."""
    calendars = [model_name(table) for table in blueprint.gold if table.role == "calendar"]
    bronze, silver = reference(blueprint.bronze), reference(blueprint.silver)
    return f"""\
{{# A model's hooks choose the rows that have changed, and it reads those in place of the whole table. #}}
{{% set whole = {bronze} if model.name == {model_name(blueprint.silver)!r} else {silver} %}}
{{% set query = sql if model.name in {calendars} else sql | replace(whole | string, '{steps.CHOSEN_ROWS}') %}}
{{% call statement('turn') %}}
{indented(steps.take_turns(blueprint))}
    {{% if should_full_refresh() %}}SET LOCAL {steps.FULL_BUILD} = on;{{% endif %}}
{{% endcall %}}
"""
