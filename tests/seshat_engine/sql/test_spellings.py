"""Plain Python, the dry run and PostgreSQL read each spelling alike, and refuse the same texts."""

import pytest
from hypothesis import given

from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.vectors import Mark
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.plan import resolve
from seshat_engine.sql.dialects import SqlDialect
from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import AmountTolerance
from seshat_engine.sql.rehearsal.proposals import propose_tests
from seshat_engine.sql.rehearsal.test_runner import run_tests
from seshat_engine.sql.writer import RuleWriter
from tests.examples import SLOW, examples
from tests.seshat_engine.dryrun.maps import keep, plain_map
from tests.seshat_engine.dryrun.reference import RowReading
from tests.seshat_engine.dryrun.spelled import columns_of, each_spelling
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.spellings import every_spelling, in_warehouse
from tests.seshat_engine.sql.building import approved, approved_on


@pytest.mark.hypothesis
@each_spelling
def test_three_readers_agree_on_random_texts(database, tmp_path, rules, texts):
    plain = plain_map([keep("id"), keep("cell", plain_digits=True, unwrap_text=True) | rules])
    plan, blockers = resolve(SourceMap.from_plain(plain), ["id", "cell"])
    assert not blockers
    rule, read = plan.columns[1].rule, []

    @examples(few=3, many=8, **SLOW)
    @given(cells=columns_of(texts))
    def compare(cells):
        expected = [RowReading({"cell": text}, plain).real("cell") for text in cells]
        expected = [(cell.value, bool(cell.notes & {"failed", "lossy"})) for cell in expected]
        snapshot = snapshot_of(tmp_path, ["id", "cell"], [(f"{n:02}", text) for n, text in enumerate(cells)])
        with evaluating(snapshot) as data:
            vector = data.vector(rule)
            values, faults = vector.values.take(vector.codes).to_pylist(), vector.rows(Mark.FAILED | Mark.LOSSY)
        assert list(zip(values, faults, strict=True)) == expected

        case = approved_on(snapshot, plain, outcome=Outcome(source_rows=0, dropped_rows=0, silver_rows=0))
        database.land(case)
        dialect = SqlDialect()
        writer = RuleWriter(case.drafts().blueprint, dialect)
        is_fault = " OR ".join(test for test, _ in writer.faults(rule)) or "false"
        columns, order = f"{writer.value(rule)}, {is_fault}", writer.value(plan.columns[0].rule)
        query = f"SELECT {columns} FROM {writer.relations()} ORDER BY {order}"
        assert database.sql("\n".join([*dialect.definitions, query])) == expected
        read.extend(value for value, _ in expected if value is not None)

    compare()
    assert read


@pytest.mark.lengthy
def test_the_migrations_give_each_recommended_value_and_reconcile(database, tmp_path):
    case, expected = every_spelling(tmp_path)
    drafts = database.deploy(case)
    assert in_warehouse(database, expected) == expected
    assert not reconcile(database.url, drafts.blueprint, AmountTolerance(), snapshot=case.snapshot).gaps


def test_each_spelling_gets_a_proposed_test_that_the_sql_passes(warehouse, tmp_path):
    sides = {"decimal": ",", "negative": "CR", "dash_for_cents": True}
    formats = {
        "serial": ("timestamp", "excel_serial"),
        "epoch": ("timestamptz", "epoch_milliseconds"),
        "zoned": ("timestamptz", "%_d %b %1930y %H:%M:%S.%N %Z or %Y %Q"),
    }
    columns = [
        keep("id", unwrap_text=True, plain_digits=True),
        keep("amount", "numeric(9,2)", round=True, number_format=sides),
        *(keep(name, kind, date_format=date_format) for name, (kind, date_format) in formats.items()),
    ]
    drafts = approved(tmp_path, plain_map(columns), [one["source_name"] for one in columns], []).drafts()
    tests = propose_tests(drafts.blueprint)
    shown = [(one.given[0][name], one.expected[0][name]) for one in tests[1:] for name in one.name.split()[:1]]
    assert shown[:4] == [("١٢٠", "120"), ('="Example"', "Example"), ("0,025", "0.03"), ("1234,5 CR", "-1234.50")]
    assert [value[:19].replace("T", " ") for _, value in shown[4:]] == ["2024-03-25 14:30:00"] * 3
    assert all(one.passed for one in run_tests(warehouse.owner, drafts, tests))


def test_zeros_that_only_pad_a_number_are_no_loss(database, tmp_path):
    columns = [keep("id"), keep("store", "integer", number_format={"zero_padded": True})]
    rows = [["a", "007"], ["b", "000"], ["c", "-010"], ["d", "100"]]
    case = approved(tmp_path, plain_map(columns), ["id", "store"], rows)
    drafts = database.deploy(case)
    assert in_warehouse(database, ["store"]) == {"store": ["7", "0", "-10", "100"]}
    assert not reconcile(database.url, drafts.blueprint, AmountTolerance(), snapshot=case.snapshot).gaps
