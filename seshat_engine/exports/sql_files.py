"""A table's SQL drafts as files: its migrations, the scripts that go with them, and its dbt project."""

from seshat_engine.exports import draft_files
from seshat_engine.exports.dbt.project import YamlFile, project_files
from seshat_engine.sql import migrations
from seshat_engine.sql.drafts import Drafts


def sql_files(drafts: Drafts) -> dict[str, str]:
    """The files by path in a repository. A migration has NNNN in place of its number."""
    return {path: str(content) for path, content in sql_file_contents(drafts).items()}


def sql_file_contents(drafts: Drafts) -> dict[str, str | YamlFile]:
    """For a caller who needs the text of only some files."""
    blueprint, table_id = drafts.blueprint, drafts.blueprint.table_id
    files: dict[str, str | YamlFile] = {
        draft_files.migration_path(table_id, blueprint.revision, layer): sql
        for layer, sql in zip(migrations.LAYERS, (drafts.silver_sql, drafts.gold_sql), strict=True)
    }
    if blueprint.is_upload:
        files[draft_files.landing_path(table_id)] = migrations.landing(blueprint)
    if drafts.incremental_sql:
        files[draft_files.incremental_path(table_id)] = drafts.incremental_sql
    folder = draft_files.dbt_folder(table_id)
    return files | {f"{folder}/{path}": text for path, text in project_files(blueprint, drafts.tests).items()}
