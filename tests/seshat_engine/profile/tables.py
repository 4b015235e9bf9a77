"""Profiles of columns typed into a test."""

import tempfile
from pathlib import Path

from seshat_engine.profile.measure import profile_snapshot
from tests.seshat_engine.sources import snapshot_of


def snapshot_with(folder, columns):
    cells = ([None if cell is None else str(cell) for cell in column] for column in columns.values())
    return snapshot_of(folder, list(columns), zip(*cells, strict=True))


def profile_of(columns, **options):
    with tempfile.TemporaryDirectory() as folder:
        return profile_snapshot(snapshot_with(Path(folder), columns), **options)


def column_of(name, values):
    return profile_of({name: values}).columns[0]
