"""SQL drafts of an approved map: PostgreSQL migrations, and the same as a dbt project."""

from collections.abc import Sequence
from dataclasses import dataclass

from apps.engine.artifacts import draft_files
from apps.engine.bundle import Clearance, SealedBundle
from apps.engine.drafts import dbt, migrations
from apps.engine.drafts.blueprint import Blueprint, BuildOptions, read_blueprint
from apps.engine.drafts.cases import TransformTest
from apps.engine.errors import InputError
from apps.engine.fingerprints import fingerprint

__all__ = ["Blueprint", "BuildOptions", "Drafts", "TransformTest", "make_drafts"]

_DEFAULTS = BuildOptions()


@dataclass(frozen=True)
class Drafts:
    blueprint: Blueprint
    silver_sql: str
    gold_sql: str
    files: dict[str, str]  # by path in a repository; a migration has NNNN for its number

    @property
    def sql_hash(self) -> str:
        return fingerprint([self.silver_sql, self.gold_sql])


def make_drafts(
    sealed: SealedBundle,
    clearance: Clearance | None,
    options: BuildOptions = _DEFAULTS,
    tests: Sequence[TransformTest] = (),
) -> Drafts:
    blueprint = read_blueprint(sealed, clearance, options)
    if blueprint.drops_its_source:
        raise InputError(f"The drafts would drop their own source, {blueprint.bronze.label}. Build alongside it.")
    table_id = blueprint.table_id
    silver, gold = migrations.silver(blueprint), migrations.gold(blueprint)
    files = {
        draft_files.migration_path(table_id, blueprint.revision, layer): sql
        for layer, sql in zip(draft_files.LAYERS, (silver, gold), strict=True)
    }
    if blueprint.is_upload:
        files[draft_files.landing_path(table_id)] = migrations.landing(blueprint)
    project = dbt.project(blueprint, tests)
    files |= {f"{draft_files.dbt_folder(table_id)}/{path}": text for path, text in project.items()}
    return Drafts(blueprint, silver, gold, files)
