"""A snapshot as the CSV that fills bronze, with stand-ins for the personal columns that the map drops."""

import io
import itertools
import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from seshat_engine.dryrun import cleaning
from seshat_engine.dryrun.vectors import TEXTS, Vector, as_mask, encode
from seshat_engine.errors import InputError
from seshat_engine.maps.plan import cleaned_of
from seshat_engine.maps.rules import Text
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import Blueprint

_FIRST_MARK = 0x25A0  # the geometric shapes: they have no letter case, and no repair of encoding touches them


def bronze_csv(
    blueprint: Blueprint, snapshot: SnapshotFile, *, stand_ins: bool, may_be_newer: bool = False
) -> Iterator[bytes]:
    """Streams the CSV, with a header. Every text is quoted, so that an empty one is not NULL."""
    names = list(blueprint.landed.values())
    batches = bronze_batches(blueprint, snapshot, stand_ins=stand_ins, may_be_newer=may_be_newer)
    header = _csv(pa.record_batch([pa.array([], TEXTS)] * len(names), names=names), header=True)
    return itertools.chain([header], (_csv(batch, header=False) for batch in batches))


def bronze_batches(
    blueprint: Blueprint, snapshot: SnapshotFile, *, stand_ins: bool, may_be_newer: bool = False
) -> Iterator[pa.RecordBatch]:
    """The rows that bronze should hold, under its column names.

    Newer rows than the approved ones come from a delivery, or from another map's pin. A column that they lack is NULL.
    """
    if not may_be_newer and snapshot.fingerprint != blueprint.bundle.provenance.snapshot_fingerprint:
        raise InputError(
            "This is not the snapshot that the map was approved on. Use that one, or have it approved again."
        )
    hidden = {
        name: _stand_ins(blueprint, snapshot, name)
        for name in blueprint.stand_in_names
        if stand_ins and name in snapshot.positions
    }
    return _batches(blueprint, snapshot, hidden)


def stand_ins_for(blueprint: Blueprint, source: str, raw: pa.Array) -> pa.Array:
    """Makes a stand-in for each distinct text. Blanks, and texts that the map itself names, are kept."""
    if (unpivot := blueprint.source_map.unpivot) and source in unpivot.columns:
        source = unpivot.value_to
    texts = cleaning.text_of(raw, Text.of(source, blueprint.source_map.column(source)))
    tests = blueprint.plan.text_tests_on(source)
    named = [value for test in tests if test.test == "one_of" for value in test.values]
    prefixes = sorted({test.values[0] for test in tests if test.test == "starts_with"}, key=len)
    stays = as_mask(texts.is_null())
    for rollup in blueprint.plan.rollups_on(source):
        cleaned = cleaned_of(rollup)
        named += [*cleaned.null_tokens, *dict(cleaned.remaps)]
        recase = {"upper": pc.utf8_upper, "lower": pc.utf8_lower}
        recased = recase[cleaned.letter_case](texts) if cleaned.letter_case else texts
        stays |= cleaning.is_in(recased, tuple(dict(rollup.table)))
    stays |= cleaning.is_in(texts, tuple(named))

    starts = pa.repeat(pa.scalar("", TEXTS), len(raw))
    for prefix in prefixes:  # the longest that fits implies the others that do
        starts = pc.if_else(as_mask(pc.starts_with(texts, prefix)), pa.scalar(prefix, TEXTS), starts)
    mark = _unused_character(json.dumps(blueprint.bundle.map, ensure_ascii=False))
    numbers = pa.array(np.arange(1, len(raw) + 1)).cast(TEXTS)
    return pc.if_else(stays, raw, pc.binary_join_element_wise(starts, numbers, pa.scalar(mark, TEXTS)))


def _unused_character(written: str) -> str:
    """A character that the map never uses, so that a stand-in cannot accidentally match any of its texts."""
    return next(mark for mark in map(chr, itertools.count(_FIRST_MARK)) if mark not in written)


def _stand_ins(blueprint: Blueprint, snapshot: SnapshotFile, source: str) -> Vector:
    raw = encode((batch.column(0) for batch in snapshot.reader([snapshot.positions[source]])), TEXTS)
    return Vector.of(raw.codes, stand_ins_for(blueprint, source, raw.values))


def _batches(blueprint: Blueprint, snapshot: SnapshotFile, hidden: dict[str, Vector]) -> Iterator[pa.RecordBatch]:
    names, start = list(blueprint.landed.values()), 0
    present = [name for name in blueprint.landed if name in snapshot.positions]
    for batch in snapshot.reader([snapshot.positions[name] for name in present]):
        rows, start = np.arange(start, start + len(batch)), start + len(batch)
        columns = dict(zip(present, batch.columns, strict=True)) | {
            name: one.take(rows) for name, one in hidden.items()
        }
        nulls = pa.nulls(len(batch), TEXTS)
        yield pa.record_batch([columns.get(name, nulls) for name in blueprint.landed], names=names)


def _csv(rows: pa.RecordBatch, *, header: bool) -> bytes:
    piece = io.BytesIO()
    pyarrow.csv.write_csv(rows, piece, pyarrow.csv.WriteOptions(include_header=header))
    return piece.getvalue()
