"""Whether an upload's bronze table holds the approved rows or the newest. A person loads it, so it may hold any."""

import hashlib
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.maps import rules
from seshat_engine.plurals import counted, join_names
from seshat_engine.progress import Progress
from seshat_engine.readers.connection import Session
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.dialects import ReadOnlyDialect
from seshat_engine.sql.landing import bronze_batches
from seshat_engine.sql.quoting import ident

_SEPARATOR = 31  # ASCII's unit separator
_HASH_DIGITS = 15  # as many as fit a bigint


@dataclass(frozen=True)
class LoadedBronze:
    rows: int
    absent_columns: list[str]
    checksum: int  # the sum of the rows' hashes. It is never stored, since that of a few rows would give them away


@dataclass(frozen=True)
class HeldUpload:
    rows: int  # of the upload that bronze holds, or else of the approved one
    is_newest: bool = False
    difference: str = ""  # empty only if bronze was shown to be the same


def uncompared_columns(blueprint: Blueprint) -> list[str]:
    """The dropped personal columns that no rule reads. A team may well leave those out of the load."""
    plan = blueprint.plan
    filters = [one for _, one in plan.filters if one]
    if any(one.compares_rows for one in filters):
        return []
    read = {part.source for part in plan.walk() if isinstance(part, rules.Text)}
    read.update(blueprint.source_map.unpivot.columns if blueprint.source_map.unpivot else ())
    return [name for name in blueprint.stand_in_names if name not in read]


def read_bronze(session: Session, blueprint: Blueprint) -> LoadedBronze:
    table, wanted = ReadOnlyDialect().table(blueprint.bronze), _compared_columns(blueprint)
    present = {column.name for column in session.execute(f"SELECT * FROM {table} LIMIT 0").description or ()}
    cells = ", ".join(f"{ident(name)}::text" for name in wanted if name in present)
    row = f"array_to_string(ARRAY[{cells}]::text[], chr({_SEPARATOR}), '')"
    row_hash = f"('x' || left(md5({row}), {_HASH_DIGITS}))::bit({4 * _HASH_DIGITS})::bigint"
    [(rows, checksum)] = session.execute(f"SELECT count(*), coalesce(sum({row_hash}), 0) FROM {table}")
    return LoadedBronze(rows, [name for name in wanted if name not in present], int(checksum))


def compare(
    loaded: LoadedBronze,
    blueprint: Blueprint,
    approved: SnapshotFile | None,
    newest: SnapshotFile | None,
    progress: Progress,
) -> HeldUpload:
    """`newest` is given if the table has had other rows since its map was approved."""
    has_newest_count = newest is not None and newest.row_count == loaded.rows and not loaded.absent_columns
    if newest and has_newest_count and _has_values_of(newest, loaded, blueprint, progress):
        return HeldUpload(loaded.rows, is_newest=True)
    difference = _difference(loaded, blueprint, approved, progress)
    if difference and newest:
        nor = "as many, but other values" if has_newest_count else f"{newest.row_count:,}"
        difference += f" The table's newest rows are {nor}."
    return HeldUpload(blueprint.outcome.source_rows, difference=difference)


def _difference(loaded: LoadedBronze, blueprint: Blueprint, snapshot: SnapshotFile | None, progress: Progress) -> str:
    approved = blueprint.outcome.source_rows
    if loaded.rows != approved:
        return f"Bronze has {counted(loaded.rows)}, and the approved upload has {approved:,}."
    if loaded.absent_columns:
        return f"Bronze lacks {join_names(loaded.absent_columns)}, which the approved upload has."
    if snapshot is None:
        return "Bronze has as many rows as the approved upload, whose data is gone, so no value could be compared."
    if _has_values_of(snapshot, loaded, blueprint, progress):
        return ""
    return "Bronze has as many rows as the approved upload, but other values."


def _has_values_of(snapshot: SnapshotFile, loaded: LoadedBronze, blueprint: Blueprint, progress: Progress) -> bool:
    # Where a rule reads a dropped personal column, the rows may be downloaded with stand-ins or without.
    ways = [True, False] if set(blueprint.stand_in_names).difference(uncompared_columns(blueprint)) else [False]
    return any(_checksum(blueprint, snapshot, stand_ins, progress) == loaded.checksum for stand_ins in ways)


def _compared_columns(blueprint: Blueprint) -> list[str]:
    skipped = uncompared_columns(blueprint)
    return [landed for name, landed in blueprint.landed.items() if name not in skipped]


def _checksum(blueprint: Blueprint, snapshot: SnapshotFile, stand_ins: bool, progress: Progress) -> int:
    """What `read_bronze` gives for the snapshot's rows. Neither tells NULL from an empty text: both are blank."""
    total, done, names = 0, 0, _compared_columns(blueprint)
    separator = pa.scalar(chr(_SEPARATOR), pa.large_string())
    for batch in bronze_batches(blueprint, snapshot, stand_ins=stand_ins, may_be_newer=True):
        progress.report("Comparing bronze with the upload", done, snapshot.row_count)
        cells = (column.cast(pa.large_string()) for column in batch.select(names).columns)
        rows = pc.binary_join_element_wise(*cells, separator, null_handling="replace").cast(pa.large_binary())
        hashes = (hashlib.md5(row, usedforsecurity=False).hexdigest() for row in rows.to_pylist())
        total, done = total + sum(int(one[:_HASH_DIGITS], 16) for one in hashes), done + len(batch)
    return total
