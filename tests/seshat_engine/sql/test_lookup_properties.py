"""Random small schemas: the dry run, a plain reading of the maps and PostgreSQL must agree."""

import random
from collections import Counter

import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.maps.document import SourceMap
from seshat_engine.sql.quoting import idents
from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import AmountTolerance
from seshat_engine.sql.rehearsal.proposals import propose_tests
from seshat_engine.sql.rehearsal.test_runner import run_tests
from tests.examples import SLOW, examples, is_lengthy_run
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import approved_on
from tests.seshat_engine.sql.random_schemas import random_table, read_plainly
from tests.seshat_engine.sql.test_derived_properties import UNTRIED

REFUSALS = {"lookup_not_unique": "so none can be looked up", "lookup_unmatched": "finds no match"}


def random_schema(seed, folder):
    """Each table with its rows and its plain reading. Later tables look up only those that can be built."""
    dice, built, silver, others = random.Random(seed), [], {}, {}
    for number in range(4):
        table = random_table(dice, f"t{number}", built)
        snapshot, plainly = snapshot_of(folder, table.header, table.texts), read_plainly(table, silver)
        yield table, JoinedRows(snapshot, dict(others)), plainly
        if not plainly.blockers:
            built.append(table)
            silver[table.name] = plainly.rows
            others[table.name] = OtherTable(snapshot, SourceMap.from_plain(table.plain))


def check_refusal(database, table, rows, blocker):
    case = approved_on(rows, table.plain, outcome=UNTRIED)
    database.land(case)
    with pytest.raises(psycopg.errors.RaiseException, match=REFUSALS[blocker]):
        database.sql(case.drafts().silver_sql)


def check_rows(database, table, rows, plainly):
    blueprint = database.deploy(approved_on(rows, table.plain)).blueprint
    assert database.types_of(blueprint.silver.label) == {name: str(of) for name, of in blueprint.silver.columns.items()}
    names = ["id", *table.types, *table.shares]
    built = database.sql(f"SELECT {idents(names)} FROM {blueprint.silver.label} ORDER BY id")
    with silver_relation(rows, blueprint.source_map, columns=names) as silver:
        assert silver.fetchall() == built
    width = 1 + len(table.types)
    assert [row[:width] for row in built] == [tuple(row[name] for name in names[:width]) for row in plainly.rows]
    for place, (amount, per) in enumerate(table.shares.values(), width):
        amounts = {tuple(row[name] for name in per): row[amount] or 0 for row in plainly.rows}
        assert sum(row[place] or 0 for row in built) == sum(amounts.values())
    found = reconcile(database.url, blueprint, AmountTolerance(), snapshot=rows)
    assert len(found.gaps) == (0 if built else 1), found.gaps
    for counts in found.lookups, blueprint.outcome.lookups:
        assert [(one.matched, one.unmatched) for one in counts] == plainly.counts


@pytest.mark.hypothesis
def test_random_schemas_give_the_same_rows_and_refuse_the_same_ones(database, tmp_path):
    seen = Counter()

    @examples(few=4, many=40, **SLOW)
    @given(seed=st.integers())
    def compare(seed):
        database.sql("DROP SCHEMA IF EXISTS silver, gold CASCADE")
        for table, rows, plainly in random_schema(seed, tmp_path):
            blockers = {one.code for one in dry_run(rows, SourceMap.from_plain(table.plain)).blockers}
            # Once a key repeats, which of its rows is found is not defined, nor is what follows from that.
            assert plainly.blockers <= blockers if "lookup_not_unique" in blockers else plainly.blockers == blockers
            if blockers:
                [blocker] = plainly.blockers
                if table.rows:  # with none, nothing is joined and nothing can multiply
                    check_refusal(database, table, rows, blocker)
                    seen.update([blocker])
            else:
                check_rows(database, table, rows, plainly)
                seen.update(matched=sum(one for one, _ in plainly.counts), unmatched=sum(n for _, n in plainly.counts))

    compare()
    assert min(seen["matched"], seen["unmatched"]) > 20
    assert seen.keys() >= REFUSALS.keys() or not is_lengthy_run()


@pytest.mark.hypothesis
def test_the_tests_proposed_for_a_random_map_pass_in_postgresql(warehouse, tmp_path):
    passed = []

    @examples(few=2, many=6, **SLOW)
    @given(seed=st.integers())
    def compare(seed):
        *_, (table, rows, _) = random_schema(seed, tmp_path)
        drafts = approved_on(rows, table.plain, outcome=UNTRIED).drafts()
        results = run_tests(warehouse.owner, drafts, propose_tests(drafts.blueprint))
        assert [(one.name, one.problem, one.differences) for one in results if not one.passed] == []
        passed.extend(one.name for one in results)

    compare()
    assert any(name.startswith("Lookup") for name in passed)
