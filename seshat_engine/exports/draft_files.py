"""The paths of a table's SQL drafts in a repository, and how to tell them from other people's SQL.

Migration numbers run across the whole repository, so a draft is made and signed with NNNN in its name, and gets
its number when it is written to a repository.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from seshat_engine.errors import InputError
from seshat_engine.exports import layout
from seshat_engine.exports.metabase_layout import OLD_FOLDER, is_synced
from seshat_engine.sql.migrations import LAYERS

ATTESTATION = "drafts-attestation.json"
METABASE_ATTESTATION = "metabase-attestation.json"
MIGRATIONS = "warehouse/migrations"
RETIRED = (
    "-- Seshat Web retired this draft, because its map or its build options are no longer the ones in force.\n"
    "-- The file keeps its number so that the numbering has no gap. Its SQL is in the history of this repository.\n"
)

_NUMBERED = re.compile(rf"{MIGRATIONS}/([0-9]{{4}})_(.+\.sql)")
_LAST_NUMBER = 9999


def migration_path(table_id: str, revision: int, layer: str) -> str:
    """`seshat reset` finds a table's migrations by `_create_silver_` and `_create_gold_`."""
    return f"{MIGRATIONS}/NNNN_create_{layer}_{table_id}_r{revision}.sql"


def dbt_folder(table_id: str) -> str:
    return f"dbt/drafts/{table_id}"


def landing_path(table_id: str) -> str:
    return f"warehouse/landing/{table_id}.psql"


def incremental_path(table_id: str) -> str:
    return f"warehouse/incremental/{table_id}.sql"


def is_migration(path: str) -> bool:
    return path.startswith(f"{MIGRATIONS}/NNNN_")


def is_draft_path(path: str, table_id: str) -> bool:
    path = unnumbered(path)
    return (
        path in (landing_path(table_id), incremental_path(table_id))
        or path in (f"warehouse/receipts/{table_id}.json", layout.path_of(table_id, ATTESTATION))
        or re.fullmatch(rf"{dbt_folder(table_id)}(/\.?\w[\w.]*)+", path, re.ASCII) is not None
        # Earlier releases wrote migrations without `create_`.
        or re.fullmatch(rf"{MIGRATIONS}/NNNN_(create_)?(silver|gold)_{table_id}_r[0-9]+\.sql", path) is not None
    )


def _is_metabase_path(path: str, table_id: str) -> bool:
    """Metabase dictates the folders, so tables share them, and each file's name starts with its table's id."""
    name_matches = re.fullmatch(rf"(\w+/)+{table_id}(\.\w+)?\.yaml", path, re.ASCII) is not None
    is_in_place = is_synced(path) or path.startswith(f"{OLD_FOLDER}/")
    return (name_matches and is_in_place) or path == layout.path_of(table_id, METABASE_ATTESTATION)


# The SQL drafts and the Metabase files are each written and retired as a set, with an attestation of their own.
KINDS = {ATTESTATION: is_draft_path, METABASE_ATTESTATION: _is_metabase_path}


def kind_of(path: str, table_id: str) -> str | None:
    return next((kind for kind, is_of_kind in KINDS.items() if is_of_kind(path, table_id)), None)


def unnumbered(path: str) -> str:
    found = _NUMBERED.fullmatch(path)
    return f"{MIGRATIONS}/NNNN_{found[2]}" if found else path


def current_migrations(paths: Iterable[str], read: Callable[[str], str | None]) -> dict[str, str]:
    """Each migration's path by its name without a number. Of several with one name, the last that is not retired."""
    numbered_paths = sorted(path for path in paths if _NUMBERED.fullmatch(path))
    names = Counter(map(unnumbered, numbered_paths))

    def gives_way(path: str) -> bool:
        return names[unnumbered(path)] > 1 and layout.with_lf(read(path) or "") == RETIRED

    return {unnumbered(path): path for path in numbered_paths if not gives_way(path)}


def layer_of(migration: str) -> str:
    return unnumbered(migration).removeprefix(f"{MIGRATIONS}/NNNN_").removeprefix("create_").partition("_")[0]


def number_of(migration: str) -> str:
    return migration.removeprefix(f"{MIGRATIONS}/")[:4]


def numbered(files: Mapping[str, str], existing: Iterable[str]) -> dict[str, str]:
    """Numbers the migrations in `files` to follow all existing ones: silver, then gold."""
    migrations = [path for layer in LAYERS for path in files if is_migration(path) and layer_of(path) == layer]
    renamed = next_numbers(migrations, existing)
    return {renamed.get(path, path): text for path, text in files.items()}


def next_numbers(migrations: Sequence[str], existing: Iterable[str]) -> dict[str, str]:
    """A new path for each migration, in this order, after all existing ones."""
    last = max((int(found[1]) for found in map(_NUMBERED.fullmatch, existing) if found), default=0)
    if last + len(migrations) > _LAST_NUMBER:
        raise InputError(f"{MIGRATIONS} has no number left after {last:04}. Renumber the files that are there.")
    return {path: unnumbered(path).replace("NNNN", f"{at:04}") for at, path in enumerate(migrations, last + 1)}
