"""The migrations of an approved map, with the transform tests that are exported beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

from seshat_engine.bundle import Clearance, SealedBundle
from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql import migrations
from seshat_engine.sql.blueprint import Blueprint, BuildOptions, read_blueprint
from seshat_engine.sql.incremental.choice import is_incremental
from seshat_engine.sql.incremental.script import incremental_script
from seshat_engine.sql.transform_tests import TransformTest

_DEFAULTS = BuildOptions()


@dataclass(frozen=True)
class Drafts:
    blueprint: Blueprint
    silver_sql: str
    gold_sql: str
    tests: Sequence[TransformTest]
    incremental_sql: str = ""  # if a column was chosen for it, and the map allows it

    @property
    def sql_hash(self) -> str:
        return fingerprint([self.silver_sql, self.gold_sql, *filter(None, [self.incremental_sql])])


@dataclass(frozen=True)
class ApprovedRows:
    """Another table's drafts, with its approved or pinned rows unless those are gone."""

    drafts: Drafts
    snapshot: SnapshotFile | None


def make_drafts(
    sealed: SealedBundle,
    clearance: Clearance | None,
    options: BuildOptions = _DEFAULTS,
    tests: Sequence[TransformTest] = (),
) -> Drafts:
    return drafts_of(read_blueprint(sealed, clearance, options), tests)


def drafts_of(blueprint: Blueprint, tests: Sequence[TransformTest] = ()) -> Drafts:
    if blueprint.overwrites_its_source:
        raise InputError(f"The drafts would overwrite their own source, {blueprint.bronze.label}. Build alongside it.")
    incremental = incremental_script(blueprint) if is_incremental(blueprint) else ""
    return Drafts(blueprint, migrations.silver(blueprint), migrations.gold(blueprint), tests, incremental)
