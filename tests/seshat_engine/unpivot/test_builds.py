"""What is built from an approved map that unpivots."""

import json
from decimal import Decimal

import psycopg
import pytest

from seshat_engine.changes.authority import NamedPeople
from seshat_engine.changes.classification import Handling, classify
from seshat_engine.changes.contracts import draft_contract
from seshat_engine.changes.differences import between_revisions
from seshat_engine.changes.lineage_building import build_lineage
from seshat_engine.errors import InputError
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.readers.postgres import PostgresSource
from seshat_engine.snapshot import new_key, write_snapshot
from seshat_engine.sql.landing import bronze_csv
from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import AmountTolerance
from seshat_engine.sql.reconciliation.report import render_report
from seshat_engine.sql.rehearsal.proposals import make_test_from_row, propose_tests
from seshat_engine.sql.rehearsal.run import rehearse
from seshat_engine.sql.rehearsal.test_runner import run_tests
from tests.seshat_engine.dryrun.maps import drop, keep, plain_map, when
from tests.seshat_engine.exports.parts import exported, write
from tests.seshat_engine.exports.test_dbt import build, dbt  # noqa: F401
from tests.seshat_engine.sql.building import approved, approved_on, named
from tests.seshat_engine.unpivot.wide import HEADER, MONTHS, ROWS, wide_map

ARITHMETIC = "3 source rows x 3 columns - 4 blank cells = 5 unpivoted rows"
FILTERS = [[when("Sales", "less_than", value="0")], [when("Month", "equals", value="2024-02-01")]]


@pytest.fixture
def wide(tmp_path):
    return approved(tmp_path, wide_map(filters=FILTERS), HEADER, ROWS)


def test_the_artifacts_say_it_and_add_up(wide):
    files = wide.sealed.open().files
    assert "Each cell of `Jan-24`, `Feb-24` and `Mar-24` becomes a row" in files["assumptions.md"]
    assert f"{ARITHMETIC}.\n\n5 unpivoted rows - 1 dropped = 4 silver rows." in files["assumptions.md"]
    assert ARITHMETIC in files["reconciliation-report.md"]
    assert "**Candidate PK:** `( Store )`" in files["source-profile.md"]


def test_the_rehearsal_and_the_proposed_tests_pass(wide, warehouse):
    drafts = wide.drafts()
    assert rehearse(warehouse.owner, drafts, wide.snapshot).passed
    tests = [*propose_tests(drafts.blueprint), make_test_from_row(drafts.blueprint, wide.snapshot, 1, masked=())]
    by_name = {test.name: test for test in tests}
    assert {"Filter F1 drops its row", "Filter F2 drops its row", "A blank cell gives no row"} < by_name.keys()
    assert [row["month"] for row in by_name["Each unpivoted cell becomes a row"].expected] == [
        "2024-01-01",
        "2024-03-01",
    ]
    assert by_name["Row 2"].given == [{"Store": "North", "Mar-24": "4"}]
    assert [(one.name, one.problem, one.differences) for one in run_tests(warehouse.owner, drafts, tests)] == [
        (test.name, "", []) for test in tests
    ]


def test_rules_across_rows_and_on_the_header_run_on_the_unpivoted_rows(tmp_path, warehouse, database):
    spread = {"amount": "Rent", "per": ["Store"], "by": "Sales"}
    derived = [
        {"name": "rent_share", "type": "numeric(12,2)", "derived_from": "Rent", "allocate": spread},
        {"name": "month_name", "type": "text", "derived_from": "Month", "split": {"separator": "-", "part": 1}},
    ]
    latest = {"keep_latest": {"per": ["Store", "Month"], "by": ["Version"]}}
    plain = wide_map(filters=[latest], derived=derived, derived_measures=["rent_share"])
    plain["columns"] += [named(keep(name, "integer"), name.lower()) for name in ("Rent", "Version")]
    plain["gold_star"]["degenerate_dimensions"] += ["rent", "version", "month_name"]
    rows = [("North", "1", "1", "9", "10", "1"), ("North", "", "", "1", "10", "2")]
    case = approved(tmp_path, plain, [*HEADER, "Rent", "Version"], rows)
    drafts = database.deploy(case)
    assert database.sql("SELECT month_name, version, sum(rent_share) OVER () FROM silver.sales ORDER BY month") == [
        ("Jan", 1, 10),
        ("Feb", 1, 10),
        ("Mar", 2, 10),
    ]
    assert reconcile(database.url, drafts.blueprint, AmountTolerance(), snapshot=case.snapshot).gaps == []
    assert rehearse(warehouse.owner, drafts, case.snapshot).passed
    passed = {one.name: one.passed for one in run_tests(warehouse.owner, drafts, propose_tests(drafts.blueprint))}
    assert passed.keys() > {"rent_share is spread over two rows", "Filter F1 keeps the later of two rows"}
    assert all(passed.values()), passed


def test_a_new_or_a_lost_column_stops_the_deployed_sql(database, tmp_path):
    database.sql("""
        CREATE SCHEMA bronze;
        CREATE TABLE bronze.wide ("Store" text, "Jan-24" numeric, "Feb-24" integer, "Mar-24" double precision);
        INSERT INTO bronze.wide VALUES ('North', 10.500, NULL, 4), ('Closed', NULL, NULL, NULL), ('South', 1, 2, 3.5)
    """)
    snapshot = write_snapshot(PostgresSource(database.url, "bronze", "wide"), tmp_path / "wide", new_key())
    drafts = approved_on(snapshot, wide_map(), table="bronze.wide").drafts()
    database.sql("ALTER TABLE bronze.wide ADD _loaded_at date")
    database.sql(drafts.silver_sql + drafts.gold_sql)
    assert database.sql("SELECT count(*), sum(sales) FROM gold.fct_sales") == [(5, Decimal(21))]
    found = reconcile(database.url, drafts.blueprint, AmountTolerance())
    assert (found.gaps, found.limits) == ([], [])
    assert ARITHMETIC in render_report(found)

    database.sql('ALTER TABLE bronze.wide ADD "Apr-24" numeric')
    with pytest.raises(psycopg.Error, match="a new column, which the map may need to unpivot"):
        database.sql(drafts.silver_sql)
    with pytest.raises(InputError, match="has gained Apr-24"):
        reconcile(database.url, drafts.blueprint, AmountTolerance())
    database.sql('ALTER TABLE bronze.wide DROP "Apr-24", DROP "Mar-24"')
    with pytest.raises(psycopg.Error, match="Mar-24"):
        database.sql(drafts.silver_sql)
    with pytest.raises(InputError, match="has no column Mar-24"):
        reconcile(database.url, drafts.blueprint, AmountTolerance())


def test_the_lineage_the_contract_and_the_changes_are_about_the_columns_that_landed(wide, tmp_path):
    blueprint = wide.drafts().blueprint
    edges = [one for one in build_lineage(blueprint, NamedPeople()).edges if one.downstream == "silver.sales.sales"]
    assert sorted(edge.upstream for edge in edges) == [f"bronze.sales.{name}_24" for name in ("feb", "jan", "mar")]
    contract = draft_contract(blueprint.profile, blueprint.source_map)
    assert (contract.key, [field.type for field in contract.fields]) == (["Store"], ["text", *["numeric(12,2)"] * 3])
    assert {field.masking for field in classify(blueprint, Handling())} == {"none"}
    plain = wide_map([*MONTHS, "Apr-24"], filters=FILTERS)
    later = approved(tmp_path, plain, [*HEADER, "Apr-24"], [(*row, "1") for row in ROWS]).drafts().blueprint
    assert "The cells of Apr-24 are now unpivoted into rows." in [
        change.message for change in between_revisions(blueprint, later)
    ]


def test_personal_cells_that_the_map_drops_get_stand_ins(tmp_path):
    columns = [named(keep("Store"), "store"), named(keep("Month"), "month"), drop("Manager", pii=True)]
    plain = plain_map(columns, key=["store", "month"])
    plain["unpivot"] = {"columns": MONTHS, "name_to": "Month", "value_to": "Manager"}
    case = approved(tmp_path, plain, HEADER, [("North", "Zelda", "", "Yusuf")])
    loaded = b"".join(bronze_csv(case.drafts().blueprint, case.snapshot, stand_ins=True)).decode()
    assert loaded.splitlines()[1] == '"North","■1","","■1"'


@pytest.mark.lengthy
def test_dbt_builds_the_same_rows_and_passes_the_proposed_tests(dbt, wide, database, tmp_path):  # noqa: F811
    database.land(wide)
    tests = propose_tests(wide.drafts().blueprint)[-2:]
    export = exported(wide.sealed, drafts=sql_files(wide.drafts(tests)))
    project = write(tmp_path / "repository", export.files | export.drafts) / "dbt/drafts/sales"
    done = build(dbt, project, database)
    assert done.returncode == 0, done.stdout[-4000:]
    results = json.loads((project / "target/run_results.json").read_text())["results"]
    assert sum(result["unique_id"].startswith("unit_test") for result in results) == 2
    assert database.sql("SELECT count(*), sum(sales) FROM gold.fct_sales") == [(4, Decimal("18.5"))]
