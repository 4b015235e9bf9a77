"""Makes the texts of derived columns. Each is trimmed and NULL where blank, as a source column's is."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import assert_never

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine import json_text
from seshat_engine.dryrun import cleaning
from seshat_engine.dryrun.vectors import TEXTS, Groups, Mark, Mask, Vector, marked, narrow
from seshat_engine.maps import rules
from seshat_engine.maps.types import format_value

_JSON_BATCH = 20_000


def derived_text(
    rule: rules.DerivedText,
    vector: Callable[[rules.Rule], Vector],
    all_hold: Callable[[tuple[rules.Test, ...]], Mask],
    report: Callable[[], None],
) -> Vector:
    match rule:
        case rules.Part():
            return _each(vector(rule.of), lambda texts: _part(texts, rule.separator, rule.number))
        case rules.Characters():
            return _each(vector(rule.of), lambda texts: _characters(texts, rule.start, rule.length))
        case rules.Spelled():
            return _each(vector(rule.of), _spelled)
        case rules.JsonField():
            return _json_field(vector(rule.of), rule.path, report)
        case rules.Joined():
            return _joined([vector(part) for part in rule.parts], rule.separator)
        case rules.Chosen():
            texts = pa.array([*(branch.text for branch in rule.branches), rule.otherwise], TEXTS)
            holds = [all_hold(branch.conditions) for branch in rule.branches]
            return Vector.of(narrow(np.select(holds, list(range(len(holds))), len(holds)), len(texts)), texts)
        case _:
            assert_never(rule)


def _each(of: Vector, change: Callable[[pa.Array], pa.Array]) -> Vector:
    return Vector.of(of.codes, cleaning.trimmed(change(of.values), repair_encoding=False))


def _part(texts: pa.Array, separator: str, number: int) -> pa.Array:
    parts = pc.split_pattern(texts.fill_null(""), separator)
    offsets = parts.offsets.to_numpy().astype(np.int64)
    starts, ends = offsets[:-1], offsets[1:]
    places = starts + number - 1 if number > 0 else ends + number
    return parts.values.take(pa.array(places, mask=(places < starts) | (places >= ends)))


def _characters(texts: pa.Array, start: int, length: int | None) -> pa.Array:
    rest = pc.utf8_slice_codeunits(texts, start - 1 if start > 0 else start)
    return rest if length is None else pc.utf8_slice_codeunits(rest, 0, length)


def _spelled(values: pa.Array) -> pa.Array:
    return pa.array((None if value is None else format_value(value) for value in values.to_pylist()), TEXTS)


def _json_field(of: Vector, path: Sequence[str], report: Callable[[], None]) -> Vector:
    fields: list[str | None] = []
    failed = np.zeros(len(of.values), np.bool_)
    for start in range(0, len(of.values), _JSON_BATCH):
        report()
        for text in of.values.slice(start, _JSON_BATCH).to_pylist():
            try:
                fields.append(text and json_text.field(text, path))
            except ValueError:
                failed[len(fields)] = True
                fields.append(None)
    texts = cleaning.trimmed(pa.array(fields, TEXTS), repair_encoding=False)
    return Vector.of(of.codes, texts, marked(failed, Mark.FAILED))


def _joined(parts: list[Vector], separator: str) -> Vector:
    """Joins each combination that occurs once, and leaves blanks out."""
    groups = reduce(Groups.split_by, (Groups(part.codes, len(part.values)) for part in parts))
    _, rows, codes = np.unique(groups.ids, return_index=True, return_inverse=True)

    def join(left: pa.Array, right: pa.Array) -> pa.Array:
        return pc.coalesce(pc.binary_join_element_wise(left, right, pa.scalar(separator, TEXTS)), left, right)

    return Vector.of(narrow(codes, len(rows)), reduce(join, (part.take(rows) for part in parts)))
