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
from seshat_engine.sql.rehearsal.made_up_rows import changed, read_values
from seshat_engine.sql.rehearsal.pools import Pools, combinations_of, is_any_text, pools_of, triggers_of, varied_for
from seshat_engine.sql.rehearsal.tried_rows import TriedRow, try_rows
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


def propose_tests(blueprint: Blueprint) -> list[TransformTest]:
    """Proposes a test for each rule, if a row can be made up that shows the rule and that no other rule drops."""
    pools = pools_of(blueprint)
    rng = random.Random(0)
    starts = [changed({}, {target: pool[0] for target, pool in pools.items()})]
    for _ in range(_TRIES * 5):
        # A derived text is not always made up, since that may spoil a source column's own cast.
        some = (one for one in pools if isinstance(one, str) or rng.random() < 0.7)
        starts.append(changed({}, {target: rng.choice(pools[target]) for target in some}))
    usual = next((row for row in try_rows(blueprint, starts) if row.is_valid and not row.dropped_by), None)
    if usual is None:
        return []
    scenarios, start = list(_scenarios(blueprint, pools)), _cells_that_matter(blueprint, usual.given)
    candidates = [[changed(start, change) for change in combinations_of(scenario.pools)] for scenario in scenarios]
    tried = iter(try_rows(blueprint, [row for rows in candidates for row in rows]))
    tests = [_make_test("An ordinary row reaches silver", usual)]
    for scenario, rows in zip(scenarios, candidates, strict=True):
        outcomes = list(itertools.islice(tried, len(rows)))
        if found := next(filter(scenario.is_met_by, outcomes), None):
            tests.append(_make_test(scenario.name, found))
        elif found := next(
            (row for row in outcomes if row.dropped_by and not scenario.dropped_by and len(rows) == 1), None
        ):
            tests.append(_make_test(f"{scenario.name}, unless filter {found.dropped_by[0]} drops the row", found))
    tests += _tests_across_rows(blueprint, pools, usual)
    tests += _duplicate_tests(blueprint, pools, usual)
    unpivot = blueprint.source_map.unpivot
    return [*(as_landed(test, unpivot) for test in tests), *_unpivot_tests(blueprint, usual)]


def make_test_from_row(
    blueprint: Blueprint, snapshot: SnapshotFile, row_number: int, *, masked: Collection[str]
) -> TransformTest:
    """Makes a test of a real row and its current result. Personal values are replaced; the others are real."""
    snapshot = mapped_rows(snapshot, blueprint.source_map.unpivot)
    if not 0 <= row_number < snapshot.row_count or list(snapshot.positions) != list(blueprint.mapped):
        raise InputError("The approved snapshot has no such row. Choose one from the table's rows.")
    [cells] = snapshot.rows([row_number], list(snapshot.positions.values()))
    given, pools = dict(zip(blueprint.mapped, cells, strict=True)), pools_of(blueprint)
    typed = {
        column.source for column in blueprint.plan.columns if not column.is_derived and column.rule.type.kind != "text"
    }
    for name in given.keys() & {*masked, *blueprint.personal_names}:
        [stand_in] = stand_ins_for(blueprint, name, pa.array([given[name]], TEXTS)).to_pylist()
        given[name] = pools[name][0] if name in typed and stand_in != given[name] else stand_in
    test = _make_test(f"Row {row_number + 1:,}", try_rows(blueprint, [given])[0])
    return as_landed(test, blueprint.source_map.unpivot)


def _cells_that_matter(blueprint: Blueprint, row: Cells) -> Cells:
    """On a wide table, only the cells that bring a row to silver: a whole row for each rule is too much to read."""
    plan = blueprint.plan
    if len(row) <= _MOST_COLUMNS:
        return row
    deciding = [column.rule for column in (*(plan.key or ()), plan.fact_date) if column]
    parts = (part for rule in (*deciding, *plan.conditions, *filters_of(plan)) for part in rule.walk())
    needed = {part.source for part in parts if isinstance(part, rules.Text)}
    return {name: text for name, text in row.items() if name in needed or name not in blueprint.landed}


def _make_test(name: str, row: TriedRow, copies: int = 1) -> TransformTest:
    return TransformTest(name=name, given=[row.given] * copies, expected=[] if row.dropped_by else [row.silver])


def _scenarios(blueprint: Blueprint, pools: Pools) -> Iterator[_Scenario]:
    for rule_id, row_filter in blueprint.plan.filters:
        if row_filter and not row_filter.compares_rows:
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
        elif isinstance(rule, rules.Lookup):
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
        elif not isinstance(rule, rules.Share):  # this suits any kind that reads one row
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


def _duplicate_tests(blueprint: Blueprint, pools: Pools, usual: TriedRow) -> Iterator[TransformTest]:
    for rule_id, row_filter in blueprint.plan.filters:
        if row_filter and row_filter.duplicates:
            rows = [
                changed(usual.given, change) for change in combinations_of(triggers_of(row_filter.conditions, pools))
            ]
            for row, copy in zip(try_rows(blueprint, rows), try_rows(blueprint, rows, as_copies=True), strict=True):
                if row.is_valid and not row.dropped_by and rule_id in copy.dropped_by:
                    yield _make_test(f"Filter {rule_id} keeps one of two equal rows", row, copies=2)
                    break


def _unpivot_tests(blueprint: Blueprint, usual: TriedRow) -> Iterator[TransformTest]:
    if (unpivot := blueprint.source_map.unpivot) is None:
        return
    cells = [usual.given | {unpivot.name_to: name} for name in unpivot.columns[:_MOST_CELLS]]
    rows = [row for row in try_rows(blueprint, cells) if row.is_valid or row.dropped_by] or [usual]
    # Where the name is no part of the key, the rows would repeat it.
    rows = list({tuple(row.silver.get(name) for name in blueprint.silver.key): row for row in rows}.values())
    rows = try_rows(blueprint, [row.given for row in rows], together=True)
    if all(row.is_valid or row.dropped_by for row in rows):
        test = _test_of_rows("Each unpivoted cell becomes a row", rows)
        yield test.model_copy(update={"given": [wide_row(test.given, unpivot)]})
    blanks = dict(zip(unpivot.columns, itertools.cycle([" ", ""]))) | wide_row([usual.given], unpivot)
    yield TransformTest(name="A blank cell gives no row", given=[blanks], expected=[usual.silver])


def _tests_across_rows(blueprint: Blueprint, pools: Pools, usual: TriedRow) -> Iterator[TransformTest]:
    """Each has the usual row, and a second that shares its `per`."""
    plan = blueprint.plan
    for rule_id, rule in plan.filters:
        if isinstance(rule, rules.Superseded):
            for rows in _pairs(blueprint, usual, varied_for(rule.by[0], pools)):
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
            for rows in _pairs(blueprint, usual, changes):
                if not any(row.dropped_by or row.silver[column.name] is None for row in rows):
                    yield _test_of_rows(f"{column.name} is spread over two rows", rows)
                    break


def _pairs(blueprint: Blueprint, usual: TriedRow, pools: Pools) -> Iterator[list[TriedRow]]:
    """Pairs that the drafts would accept. In the second row, each of `pools` has another of its values."""
    if (unpivot := blueprint.source_map.unpivot) and unpivot.name_to in pools:
        pools = pools | {unpivot.name_to: [*unpivot.columns]}
    for place in range(1, _PAIRS):
        second = changed(usual.given, {target: pool[place % len(pool)] for target, pool in pools.items()})
        rows = try_rows(blueprint, [usual.given, second], together=True)
        keys = [[row.silver.get(name) for name in blueprint.silver.key] for row in rows if not row.dropped_by]
        has_a_key = blueprint.plan.key_has_occurrence or keys[:1] != keys[1:]
        if has_a_key and all(row.is_valid for row in rows):
            yield rows


def _test_of_rows(name: str, rows: list[TriedRow]) -> TransformTest:
    expected = [row.silver for row in rows if not row.dropped_by]
    return TransformTest(name=name, given=[row.given for row in rows], expected=expected)
