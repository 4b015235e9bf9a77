"""Transform tests for a person to confirm. Their expected rows come from the dry run, and never from the SQL."""

import itertools
import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np
import pyarrow as pa

from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.vectors import TEXTS, Mark
from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.plan import SilverColumn, cleaned_of
from seshat_engine.progress import Progress
from seshat_engine.snapshot import SnapshotFile, temporary_snapshot
from seshat_engine.source import SourceColumn, SourceInfo
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.landing import stand_ins_for
from seshat_engine.sql.rehearsal import made_up
from seshat_engine.sql.transform_tests import Cells, TransformTest, plainly

_TRIES = 60
_Pools = dict[str, list[str | None]]


@dataclass(frozen=True)
class _Tried:
    given: Cells
    silver: Cells
    dropped_by: list[str]
    is_sound: bool  # the SQL draft would accept it


@dataclass(frozen=True)
class _Wish:
    """A test to propose, if some combination of the values in `pools` gives a row that meets it."""

    name: str
    pools: _Pools
    dropped_by: str | None = None
    shows: Cells = field(default_factory=dict)
    needs: str | None = None  # a silver column that must not be NULL

    def is_met_by(self, row: _Tried) -> bool:
        if self.dropped_by is not None:
            return row.dropped_by == [self.dropped_by]
        is_shown = self.shows.items() <= row.silver.items() and (not self.needs or row.silver[self.needs] is not None)
        return row.is_sound and not row.dropped_by and is_shown


def propose_tests(blueprint: Blueprint) -> list[TransformTest]:
    """Proposes a test for each rule, if a row can be made up that shows the rule and that no other rule drops."""
    pools = _pools(blueprint)
    dice = random.Random(0)
    starts = [{name: pool[0] for name, pool in pools.items()}]
    starts += [{name: dice.choice(pool) for name, pool in pools.items()} for _ in range(_TRIES * 5)]
    usual = next((row for row in _tried(blueprint, starts) if row.is_sound and not row.dropped_by), None)
    if usual is None:
        return []
    wishes = [_Wish("An ordinary row reaches silver", {}), *_wishes(blueprint, pools)]
    candidates = [[usual.given | change for change in _changes(wish.pools)] for wish in wishes]
    tried = iter(_tried(blueprint, [row for rows in candidates for row in rows]))
    tests = []
    for wish, rows in zip(wishes, candidates, strict=True):
        outcomes = list(itertools.islice(tried, len(rows)))
        if found := next(filter(wish.is_met_by, outcomes), None):
            tests.append(_case(wish.name, found))
        elif found := next(
            (row for row in outcomes if row.dropped_by and not wish.dropped_by and len(rows) == 1), None
        ):
            tests.append(_case(f"{wish.name}, unless filter {found.dropped_by[0]} drops the row", found))
    return tests + list(_copies(blueprint, pools, usual))


def case_from_row(
    blueprint: Blueprint, snapshot: SnapshotFile, row_number: int, *, masked: Collection[str]
) -> TransformTest:
    """Makes a test of a real row and its current result. Personal values are replaced; the others are real."""
    if not 0 <= row_number < snapshot.row_count or list(snapshot.positions) != blueprint.source_names:
        raise InputError("The approved snapshot has no such row. Choose one from the table's rows.")
    [cells] = snapshot.rows([row_number], list(snapshot.positions.values()))
    given, pools = dict(zip(blueprint.source_names, cells, strict=True)), _pools(blueprint)
    typed = {
        column.source for column in blueprint.plan.columns if not column.is_derived and column.rule.type.kind != "text"
    }
    for name in given.keys() & {*masked, *blueprint.personal_names}:
        [stand_in] = stand_ins_for(blueprint, name, pa.array([given[name]], TEXTS)).to_pylist()
        given[name] = pools[name][0] if name in typed and stand_in != given[name] else stand_in
    return _case(f"Row {row_number + 1:,}", _tried(blueprint, [given])[0])


def _case(name: str, row: _Tried, copies: int = 1) -> TransformTest:
    return TransformTest(name=name, given=[row.given] * copies, expected=[] if row.dropped_by else [row.silver])


def _pools(blueprint: Blueprint) -> _Pools:
    """Values to try in each source column: typical ones first, then those that trigger filters and flags."""
    plan = blueprint.plan
    casts = {one.source: cleaned_of(one.rule).cast for one in plan.columns if not one.is_derived}
    pools: _Pools = {
        name: [*made_up.ordinary(casts.get(name, rules.Cast())), *(one.table[0][0] for one in plan.lookups_on(name))]
        for name in blueprint.source_names
    }
    for test in plan.conditions:
        pools[_source_of(test)] += made_up.around(test)
    return pools


def _source_of(test: rules.Test) -> str:
    return test.text.source if isinstance(test, rules.TextTest) else min(test.sources)


def _turning(tests: tuple[rules.Test, ...], pools: _Pools) -> _Pools:
    turning: _Pools = {}
    for test in tests:
        turning.setdefault(_source_of(test), []).extend([*made_up.around(test), *pools[_source_of(test)][:2]])
    return turning


def _changes(pools: _Pools) -> list[Cells]:
    return [
        dict(zip(pools, cells, strict=True))
        for cells in itertools.islice(itertools.product(*pools.values()), _TRIES * 4)
    ]


def _wishes(blueprint: Blueprint, pools: _Pools) -> Iterator[_Wish]:
    for word, row_filter in blueprint.plan.filters:
        if row_filter and not row_filter.duplicates:
            yield _Wish(f"Filter {word} drops its row", _turning(row_filter.conditions, pools), dropped_by=word)
    for column in blueprint.plan.columns:
        word, rule = column.name, column.rule
        if not column.is_derived:
            yield from _column_wishes(column, pools)
        elif isinstance(rule, rules.Flag):
            for state in "true", "false":
                yield _Wish(f"{word} is {state}", _turning(rule.conditions, pools), shows={word: state})
        elif isinstance(rule, rules.Lookup):
            source = min(rule.sources)
            yield _Wish(f"{word} groups a listed value", {source: [rule.table[0][0]]})
            yield _Wish(f"{word} meets a value that is not listed", {source: pools[source][:3]})
        else:  # this suits any kind of derived column
            yield _Wish(f"{word} is worked out", {name: pools[name] for name in sorted(rule.sources)}, needs=word)


def _column_wishes(column: SilverColumn, pools: _Pools) -> Iterator[_Wish]:
    word, rule, cleaned = column.name, column.rule, cleaned_of(column.rule)
    source, cast = cleaned.text.source, cleaned.cast
    examples: dict[str, list[str | None]] = {
        "has its encoding repaired": ["CafÃ©"] if cleaned.text.repair_encoding and cast.type.kind == "text" else [],
        "reads a null token as missing": [*cleaned.null_tokens[:1]],
        "is remapped": [old for old, _ in cleaned.remaps[:1]],
        f"is put in {cleaned.letter_case} case": ["Mixed Case"] if cleaned.letter_case else [],
        "reads its word for true": [*cast.true_values[:1]],
        "reads its word for false": [*cast.false_values[:1]],
        "is hashed": pools[source][1:2] if column.is_hashed else [],
    }
    if cast.date_format or cast.number_format != rules.Cast().number_format:
        large = [made_up.written(Decimal(one), cast) for one in ("-1234.5", "-1234") if cast.type.is_number]
        examples["is read in the source's format"] = [*large, *pools[source][:1]]
    yield from (_Wish(f"{word} {does}", {source: texts}) for does, texts in examples.items() if texts)
    identity = rule.of if isinstance(rule, rules.Filled) else rule
    others = sorted(identity.sources - {source})
    if isinstance(identity, rules.FromIdentity):
        operands: _Pools = {source: [""], **{name: pools[name] for name in others}}
        yield _Wish(f"A missing {word} is worked out", operands, needs=word)
    if isinstance(rule, rules.Filled):
        blanks: _Pools = {name: [""] for name in (source, *others[:1])}
        yield _Wish(f"A missing {word} gets its {'sentinel' if rule.is_sentinel else 'fill'}", blanks)


def _copies(blueprint: Blueprint, pools: _Pools, usual: _Tried) -> Iterator[TransformTest]:
    for word, row_filter in blueprint.plan.filters:
        if row_filter and row_filter.duplicates:
            rows = [usual.given | change for change in _changes(_turning(row_filter.conditions, pools))]
            for row, copy in zip(_tried(blueprint, rows), _tried(blueprint, rows, as_copies=True), strict=True):
                if row.is_sound and not row.dropped_by and word in copy.dropped_by:
                    yield _case(f"Filter {word} keeps one of two equal rows", row, copies=2)
                    break


def _tried(blueprint: Blueprint, rows: list[Cells], *, as_copies: bool = False) -> list[_Tried]:
    """Dry-runs each row as if it were alone in the table or, with `as_copies`, a duplicate of another."""
    plan, everyone = blueprint.plan, np.arange(len(rows))
    required = {*blueprint.silver.key, plan.fact_date.name if plan.fact_date else ""}
    with temporary_snapshot(_Rows(blueprint.source_names, rows)) as snapshot, evaluating(snapshot) as data:
        matches = {
            word: data.matches(replace(one, duplicates=False))
            for word, one in plan.filters
            if one and (as_copies or not one.duplicates)
        }
        values, is_faulty = {}, np.zeros(len(rows), np.bool_)
        for column in plan.columns:
            vector = data.vector(column.rule)
            values[column.name] = vector.take(everyone).to_pylist()
            faults = Mark.FAILED | Mark.LOSSY | Mark.COLLIDES
            is_faulty |= vector.rows(faults | Mark.NULL if column.name in required else faults)
    return [
        _Tried(
            given=row,
            silver={word: plainly(cells[at]) for word, cells in values.items()},
            dropped_by=[word for word, matched in matches.items() if matched[at]],
            is_sound=not is_faulty[at],
        )
        for at, row in enumerate(rows)
    ]


class _Rows:
    def __init__(self, names: list[str], rows: list[Cells]) -> None:
        self.info = SourceInfo(label="made-up rows", kind="csv", columns=[SourceColumn(name=name) for name in names])
        self._batch = pa.record_batch({name: pa.array([row[name] for row in rows], pa.string()) for name in names})

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        yield self._batch
