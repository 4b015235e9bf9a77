"""Transform tests for a person to confirm. Their expected rows come from the dry run, and never from the SQL."""

import itertools
import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

import pyarrow as pa

from seshat_engine.dryrun.counts import filters_of
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.dryrun.vectors import TEXTS
from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.plan import SilverColumn, cleaned_of
from seshat_engine.maps.types import parse_constant
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.landing import stand_ins_for
from seshat_engine.sql.rehearsal import made_up
from seshat_engine.sql.rehearsal.lookup_proposals import lookup_cases
from seshat_engine.sql.rehearsal.made_up_rows import changed, read_values
from seshat_engine.sql.rehearsal.pools import Pools, combinations_of, is_any_text, pools_of, triggers_of, varied_for
from seshat_engine.sql.rehearsal.taken_cells import own_cells
from seshat_engine.sql.rehearsal.tried_rows import RowTrial, TriedRow
from seshat_engine.sql.rehearsal.unpivoted import as_landed, wide_row
from seshat_engine.sql.transform_tests import Cells, TransformTest, cell_text

_TRIES, _PAIRS = 60, 7
_MOST_COLUMNS = 100  # in a test that is about one rule
_MOST_CELLS = 36  # cells in the test of the unpivot, whose form holds a limited number of rows


@dataclass(frozen=True)
class _Scenario:
    """A test to propose, if some combination of the values in `pools` gives a row that meets it."""

    name: str
    pools: Pools
    dropped_by: str | None = None
    shows: Cells = field(default_factory=dict)
    needs: str | None = None  # a silver column that must not be NULL

    def is_met_by(self, row: TriedRow) -> bool:
        if self.dropped_by is not None:
            return row.dropped_by == [self.dropped_by]
        is_shown = self.shows.items() <= row.silver.items() and (
            not self.needs or row.silver.get(self.needs) is not None
        )
        return row.is_valid and not row.dropped_by and is_shown


def propose_tests(joined: Blueprint) -> list[TransformTest]:
    """Proposes a test for each rule, if a row can be made up that shows the rule and that no other rule drops."""
    trial = RowTrial(joined)
    blueprint = trial.blueprint
    pools = pools_of(blueprint, trial.cells.casts)
    if (usual := _usual_row(trial, pools)) is None:
        return []
    scenarios = list(_scenarios(blueprint, pools, joined))
    start = _cells_that_matter(joined, usual.given)
    candidates = [[changed(start, change) for change in combinations_of(scenario.pools)] for scenario in scenarios]
    tried = iter(trial.rows([row for rows in candidates for row in rows]))
    tests = [_make_test("An ordinary row reaches silver", usual)]
    for scenario, rows in zip(scenarios, candidates, strict=True):
        outcomes = list(itertools.islice(tried, len(rows)))
        if found := next(filter(scenario.is_met_by, outcomes), None):
            tests.append(_make_test(scenario.name, found))
        elif found := next(
            (row for row in outcomes if row.dropped_by and not scenario.dropped_by and len(rows) == 1), None
        ):
            tests.append(_make_test(f"{scenario.name}, unless filter {found.dropped_by[0]} drops the row", found))
    tests += (_make_test(name, row) for name, row in lookup_cases(joined, trial, usual))
    tests += _tests_across_rows(trial, pools, usual)
    tests += _duplicate_tests(trial, pools, usual)
    unpivot = blueprint.source_map.unpivot
    return [*(as_landed(test, unpivot) for test in tests), *_unpivot_tests(trial, usual)]


def make_test_from_row(
    blueprint: Blueprint, snapshot: SnapshotFile, row_number: int, *, masked: Collection[str]
) -> TransformTest:
    """Makes a test of a real row and its current result. Personal values are replaced; the others are real.

    What the row takes from other tables is made up, so that the test holds no value under another snapshot's key.
    """
    snapshot = mapped_rows(snapshot, blueprint.source_map.unpivot)
    if not 0 <= row_number < snapshot.row_count or list(snapshot.positions) != list(blueprint.mapped):
        raise InputError("The approved snapshot has no such row. Choose one from the table's rows.")
    [cells] = snapshot.rows([row_number], list(snapshot.positions.values()))
    trial = RowTrial(blueprint)
    given, pools = dict(zip(blueprint.mapped, cells, strict=True)), pools_of(trial.blueprint, trial.cells.casts)
    typed = {
        column.source for column in blueprint.plan.columns if not column.is_derived and column.rule.type.kind != "text"
    }
    for name in given.keys() & {*masked, *blueprint.personal_names}:
        [stand_in] = stand_ins_for(blueprint, name, pa.array([given[name]], TEXTS)).to_pylist()
        given[name] = pools[name][0] if name in typed and stand_in != given[name] else stand_in
    usual = _usual_row(trial, pools) if trial.cells.casts else None
    given |= {name: usual.given[name] if usual else pools[name][0] for name in trial.cells.casts}
    test = _make_test(f"Row {row_number + 1:,}", trial.rows([given])[0])
    return as_landed(test, blueprint.source_map.unpivot)


def _usual_row(trial: RowTrial, pools: Pools) -> TriedRow | None:
    """A row that reaches silver, with a match for each lookup if that can be."""
    rng = random.Random(0)
    starts = [changed({}, {target: pool[0] for target, pool in pools.items()})]
    for _ in range(_TRIES * 5):
        # A derived text is not always made up, since that may spoil a source column's own cast.
        some = (one for one in pools if isinstance(one, str) or rng.random() < 0.7)
        starts.append(changed({}, {target: rng.choice(pools[target]) for target in some}))
    staying = (row for row in trial.rows(starts) if row.is_valid and not row.dropped_by)
    return max(staying, key=lambda row: sum(bool(row.given[name]) for name in trial.cells.casts), default=None)


def _cells_that_matter(blueprint: Blueprint, row: Cells) -> Cells:
    """On a wide table, only the cells that bring a row to silver: a whole row for each rule is too much to read."""
    plan = blueprint.plan
    if len(row) <= _MOST_COLUMNS:
        return row
    deciding = [column.rule for column in (*(plan.key or ()), plan.fact_date) if column]
    parts = rules.parts_of([*deciding, *plan.conditions, *filters_of(plan), *plan.lookups])
    needed = {part.source for part in parts if isinstance(part, rules.Text)}
    return {name: text for name, text in row.items() if name in needed or name not in blueprint.landed}


def _make_test(name: str, row: TriedRow, copies: int = 1) -> TransformTest:
    test = _test_of_rows(name, [row])
    return test.model_copy(update={"given": test.given * copies})


def _scenarios(blueprint: Blueprint, pools: Pools, joined: Blueprint) -> Iterator[_Scenario]:
    """None for what a lookup drops or takes, which `lookup_cases` shows."""
    for (rule_id, row_filter), (_, written) in zip(blueprint.plan.filters, joined.plan.filters, strict=True):
        if row_filter and not row_filter.compares_rows and not isinstance(written, rules.Unmatched):
            yield _Scenario(
                f"Filter {rule_id} drops its row", triggers_of(row_filter.conditions, pools), dropped_by=rule_id
            )
    for column in blueprint.plan.columns:
        name, rule = column.name, column.rule
        if not column.is_derived:
            yield from _column_scenarios(column, pools)
        elif isinstance(rule, rules.Flag):
            for state in "true", "false":
                yield _Scenario(f"{name} is {state}", triggers_of(rule.conditions, pools), shows={name: state})
        elif isinstance(rule, rules.Rollup):
            source = rule.of if isinstance(rule.of, rules.Derived) else min(rule.sources)
            yield _Scenario(f"{name} groups a listed value", {source: [rule.table[0][0]]})
            yield _Scenario(f"{name} meets a value that is not listed", {source: pools.get(source, ["Example"])[:3]})
        elif isinstance(rule, rules.Converted) and isinstance(rule.of, rules.Chosen):
            for text in dict.fromkeys([*(branch.text for branch in rule.of.branches), rule.of.otherwise]):
                value = parse_constant(text, rule.type)
                shown = f"{value:.{rule.type.scale}f}" if isinstance(value, Decimal) else cell_text(value)
                yield _Scenario(f"{name} is {text or 'NULL'}", varied_for(rule, pools), shows={name: shown})
        elif isinstance(rule, rules.Formula) and all(isinstance(one, rules.Cleaned) for one in read_values(rule)):
            yield _Scenario(f"{name} is worked out", {one: pools[one] for one in sorted(rule.sources)}, needs=name)
        elif not isinstance(rule, rules.Share | rules.Cleaned):  # this suits any kind that reads one row
            yield _Scenario(f"{name} is worked out", {} if is_any_text(rule) else varied_for(rule, pools), needs=name)


def _column_scenarios(column: SilverColumn, pools: Pools) -> Iterator[_Scenario]:
    name, rule, cleaned = column.name, column.rule, cleaned_of(column.rule)
    source, cast = cleaned.text.source, cleaned.cast
    examples: dict[str, list[str | None]] = {
        "has its encoding repaired": ["CafÃ©"] if cleaned.text.repair_encoding and cast.type.kind == "text" else [],
        "reads digits of other scripts": [made_up.in_arabic_digits(cast)] if cleaned.text.plain_digits else [],
        "is unwrapped": [f'="{made_up.typical(cast)[0]}"'] if cleaned.text.unwrap_text else [],
        "is rounded": [made_up.with_a_half_more(cast)] if cast.rounds else [],
        "reads a null token as missing": [*cleaned.null_tokens[:1]],
        "is remapped": [old for old, _ in cleaned.remaps[:1]],
        f"is put in {cleaned.letter_case} case": ["Mixed Case"] if cleaned.letter_case else [],
        "reads its word for true": [*cast.true_values[:1]],
        "reads its word for false": [*cast.false_values[:1]],
        "is hashed": pools[source][1:2] if column.is_hashed else [],
    }
    if cast.date_format or cast.number_format != rules.Cast().number_format:
        large = [made_up.source_text(Decimal(one), cast) for one in ("-1234.5", "-1234") if cast.type.is_number]
        examples["is read in the source's format"] = [*large, *pools[source][:1]]
    yield from (_Scenario(f"{name} {does}", {source: texts}) for does, texts in examples.items() if texts)
    identity = rule.of if isinstance(rule, rules.Filled) else rule
    others = sorted(identity.sources - {source})
    if isinstance(identity, rules.FromIdentity):
        operands: Pools = {source: [""], **{one: pools[one] for one in others}}
        yield _Scenario(f"A missing {name} is worked out", operands, needs=name)
    if isinstance(rule, rules.Filled):
        blanks: Pools = {one: [""] for one in (source, *others[:1])}
        yield _Scenario(f"A missing {name} gets its {'sentinel' if rule.is_sentinel else 'fill'}", blanks)


def _duplicate_tests(trial: RowTrial, pools: Pools, usual: TriedRow) -> Iterator[TransformTest]:
    for rule_id, row_filter in trial.blueprint.plan.filters:
        if row_filter and row_filter.duplicates:
            rows = [
                changed(usual.given, change) for change in combinations_of(triggers_of(row_filter.conditions, pools))
            ]
            for row, copy in zip(trial.rows(rows), trial.rows(rows, as_copies=True), strict=True):
                if row.is_valid and not row.dropped_by and rule_id in copy.dropped_by:
                    yield _make_test(f"Filter {rule_id} keeps one of two equal rows", row, copies=2)
                    break


def _unpivot_tests(trial: RowTrial, usual: TriedRow) -> Iterator[TransformTest]:
    if (unpivot := trial.blueprint.source_map.unpivot) is None:
        return
    cells = [usual.given | {unpivot.name_to: name} for name in unpivot.columns[:_MOST_CELLS]]
    rows = [row for row in trial.rows(cells) if row.is_valid or row.dropped_by] or [usual]
    # Where the name is no part of the key, the rows would repeat it.
    rows = list({tuple(row.silver.get(name) for name in trial.blueprint.silver.key): row for row in rows}.values())
    rows = trial.rows([row.given for row in rows], together=True)
    if all(row.is_valid or row.dropped_by for row in rows):
        test = _test_of_rows("Each unpivoted cell becomes a row", rows)
        yield test.model_copy(update={"given": [wide_row(test.given, unpivot)]})
    blanks = dict(zip(unpivot.columns, itertools.cycle([" ", ""]))) | wide_row([usual.given], unpivot)
    yield TransformTest(
        name="A blank cell gives no row", given=[own_cells(blanks)], expected=[usual.silver], looked_up=usual.looked_up
    )


def _tests_across_rows(trial: RowTrial, pools: Pools, usual: TriedRow) -> Iterator[TransformTest]:
    """Each has the usual row, and a second that shares its `per`."""
    plan = trial.blueprint.plan
    for rule_id, rule in plan.filters:
        if isinstance(rule, rules.Superseded):
            for rows in _pairs(trial, usual, varied_for(rule.by[0], pools)):
                if sorted(row.dropped_by for row in rows) == [[], [rule_id]]:
                    yield _test_of_rows(f"Filter {rule_id} keeps the later of two rows", rows)
                    break
    for column in plan.columns:
        if isinstance(share := column.rule, rules.Share):
            fixed = {name for rule in (share.amount, *share.per) for name in rule.sources}
            free = [one.rule for one in plan.key or () if fixed.isdisjoint(one.rule.sources)]
            changes = {
                key: pool for rule in (share.weight, *free) if rule for key, pool in varied_for(rule, pools).items()
            }
            for rows in _pairs(trial, usual, changes):
                if not any(row.dropped_by or row.silver[column.name] is None for row in rows):
                    yield _test_of_rows(f"{column.name} is spread over two rows", rows)
                    break


def _pairs(trial: RowTrial, usual: TriedRow, pools: Pools) -> Iterator[list[TriedRow]]:
    """Pairs that the drafts would accept. In the second row, each of `pools` has another of its values."""
    if (unpivot := trial.blueprint.source_map.unpivot) and unpivot.name_to in pools:
        pools = pools | {unpivot.name_to: [*unpivot.columns]}
    for place in range(1, _PAIRS):
        second = changed(usual.given, {target: pool[place % len(pool)] for target, pool in pools.items()})
        rows = trial.rows([usual.given, second], together=True)
        keys = [[row.silver.get(name) for name in trial.blueprint.silver.key] for row in rows if not row.dropped_by]
        has_a_key = trial.blueprint.plan.key_has_occurrence or keys[:1] != keys[1:]
        if has_a_key and all(row.is_valid for row in rows):
            yield rows


def _test_of_rows(name: str, rows: list[TriedRow]) -> TransformTest:
    expected = [row.silver for row in rows if not row.dropped_by]
    given = [own_cells(row.given) for row in rows]
    return TransformTest(name=name, given=given, expected=expected, looked_up=rows[0].looked_up)
