"""Many tests start from the same table. Its steps run once in each process, and later tests get what they stored."""

from copy import deepcopy
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction

from tests.apps.team import Team

_FOLDERS = "SNAPSHOT_FOLDER", "UPLOAD_FOLDER"
_saved = {}


def once(step, *arguments):
    """Calls `step`, or puts back the rows and files that the same call left when it started from the same rows.

    For fixtures, and for steps that write nowhere else. A test that patches what a step does must call it itself.
    """
    before = _rows()
    given = tuple(one for one in arguments if not isinstance(one, Team))  # a team is new in each test, unlike its rows
    key = step.__module__, step.__qualname__, given, settings.SANDBOX_URL, tuple(before.values())
    if key not in _saved:
        result = step(*arguments)
        _saved[key] = deepcopy(result), _rows(), _files()
        return result
    result, rows, files = _saved[key]
    _replace_rows({table: after for table, after in rows.items() if after != before[table]})
    for (folder, name), content in files.items():
        Path(getattr(settings, folder), name).write_bytes(content)
    return deepcopy(result)


def _rows():
    """Each of our tables, as the text of an array of its rows."""
    models = apps.get_models(include_auto_created=True)
    tables = [model._meta.db_table for model in models if model._meta.app_config.name.startswith("apps.")]
    with connection.cursor() as cursor:
        cursor.execute("SELECT " + ", ".join(f"ARRAY(SELECT t FROM {table} t ORDER BY t)::text" for table in tables))
        return dict(zip(tables, cursor.fetchone(), strict=True))


def _files():
    paths = [(folder, path) for folder in _FOLDERS for path in getattr(settings, folder).iterdir()]
    return {(folder, path.name): path.read_bytes() for folder, path in paths}


@transaction.atomic
def _replace_rows(rows):
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # no foreign keys, no append-only triggers
        for table, array in rows.items():
            cursor.execute(f"DELETE FROM {table}")
            cursor.execute(f"INSERT INTO {table} SELECT * FROM unnest(%s::{table}[])", [array])
        cursor.execute("SET LOCAL session_replication_role = origin")
