"""Compares a rollup's or a remap's table with the values in the rows. The results are shown and never stored."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.dryrun import cleaning, counts
from seshat_engine.dryrun.cache import temporary_cache
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.joined import plan_for
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.dryrun.vectors import TEXTS, Mark, as_mask, distinct
from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap
from seshat_engine.profile.model import ValueCount
from seshat_engine.snapshot import SnapshotFile


@dataclass(frozen=True)
class TableFit:
    lines: int
    unlisted: list[ValueCount]  # the commonest values in silver that a rollup's table lacks
    unlisted_values: int
    unused: list[str]  # the table's values that no source row holds


def table_fit(
    snapshot: SnapshotFile, source_map: SourceMap, silver_name: str, *, masked: Collection[str], limit: int
) -> TableFit:
    snapshot = mapped_rows(snapshot, source_map.unpivot)
    plan, _ = plan_for(snapshot, source_map, masked=masked)
    rule = next((column.rule for column in plan.columns if column.name == silver_name), None)
    while isinstance(rule, rules.Filled | rules.FromIdentity):
        rule = rule.of
    if not isinstance(rule, rules.Rollup | rules.Cleaned) or not rule.sources.isdisjoint(masked):
        raise InputError("The map has no such table now, or it reads a masked column. Go back to step 6.")
    if isinstance(rule, rules.Rollup):
        read, table = rule.of, rule.table
    else:
        read, table = replace(rule, remaps=(), letter_case=None, cast=rules.Cast()), rule.remaps
    listed = tuple(old for old, _ in table)
    with temporary_cache(), evaluating(snapshot) as data:
        texts, survivors = data.vector(read), data.survivors(counts.filters_of(plan))
    is_used = as_mask(pc.is_in(pa.array(listed, TEXTS), texts.values))
    unused = [old for old, used in zip(listed, is_used, strict=True) if not used]
    if isinstance(rule, rules.Cleaned):
        return TableFit(len(table), [], 0, unused)
    is_unlisted = ~cleaning.is_in(texts.values, listed) & ~texts.entries(Mark.NULL | Mark.SENTINEL)
    ids, values = distinct(texts.values)  # cleaning may have made two entries equal
    rows = np.bincount(ids[texts.codes[survivors & is_unlisted[texts.codes]]], minlength=len(values))
    commonest = [n for n in np.argsort(-rows, kind="stable")[:limit] if rows[n]]
    unlisted = [ValueCount(value=values[n].as_py(), count=int(rows[n])) for n in commonest]
    return TableFit(len(table), unlisted, int(np.count_nonzero(rows)), unused)


def holds_value(
    snapshot: SnapshotFile, source_map: SourceMap, source: str, value: str, *, masked: Collection[str]
) -> bool:
    """Whether a row has this text, before or after the column's remaps. A masked column gives nothing away."""
    column, snapshot = source_map.column(source), mapped_rows(snapshot, source_map.unpivot)
    if column is None or source in masked or source not in snapshot.positions:
        return False
    text = rules.Cleaned(rules.Text.of(source, column))
    remaps = tuple((line.old, line.new) for line in column.value_map)
    with temporary_cache(), evaluating(snapshot) as data:
        stages = (text, replace(text, remaps=remaps, letter_case=column.letter_case))
        return any(cleaning.is_in(data.vector(stage).values, (value,)).any() for stage in stages)
