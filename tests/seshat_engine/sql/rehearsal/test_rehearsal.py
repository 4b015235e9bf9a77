import dataclasses
import subprocess
import sys
import time

import psycopg
import pytest

from seshat_engine.errors import Cancelled, InputError
from seshat_engine.progress import Progress
from seshat_engine.sql.landing import bronze_csv
from seshat_engine.sql.rehearsal.receipts import RunReceipt, receipt_state, stale_reasons
from seshat_engine.sql.rehearsal.run import rehearse
from seshat_engine.sql.rehearsal.sandbox import sandbox, sweep
from tests.seshat_engine.dryrun.maps import when
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import HEADER, ROWS, approved, sales_map

GROUPING = {
    "name": "heat",
    "type": "text",
    "derived_from": "Item",
    "value_map": [{"from": "Tea", "to": "Hot"}],
    "unmapped_default": "UNMAPPED",
}
ALL_LISTED = [{"from": "Drinks", "to": "Hot"}, {"from": "Food", "to": "UNMAPPED"}]


def leftovers(warehouse):
    return warehouse.sql(
        "SELECT datname FROM pg_database WHERE datname LIKE 'seshat_sandbox%' "
        "UNION ALL SELECT rolname FROM pg_roles WHERE rolname LIKE 'seshat_sandbox%'"
    )


def followed_by(drafts, layer, sql):
    return dataclasses.replace(drafts, **{f"{layer}_sql": getattr(drafts, f"{layer}_sql") + sql})


def states(rehearsal, state):
    return [check.code for check in rehearsal.checks if check.state == state]


@pytest.fixture(scope="module")
def grouped(tmp_path_factory):
    return approved(tmp_path_factory.mktemp("grouped"), sales_map(derived=[GROUPING]))


@pytest.mark.parametrize("options", [{}, {"collision": "alongside", "shared": ["dim_item", "dim_date"]}])
def test_the_drafts_give_the_dry_runs_numbers_and_leave_nothing(warehouse, grouped, options):
    rehearsal = rehearse(warehouse.owner, grouped.drafts(**options), grouped.snapshot)
    assert rehearsal.passed
    assert len(states(rehearsal, "passed")) == 9
    actual = rehearsal.receipt.actual
    assert (actual["row_parity"]["Rows in silver"], actual["totals"]["Sum of amount"]) == ("4", "25.75")
    assert actual["unmapped_values"]["Rows unmapped in heat"] == "1"
    assert leftovers(warehouse) == []


@pytest.mark.parametrize(
    ("parts", "passed"),
    [
        ({}, 8),
        ({"derived": [GROUPING | {"derived_from": "Category", "value_map": ALL_LISTED}]}, 8),
        ({"filters": [[when("Sale ID", "starts_with", value="S")]]}, 1),
    ],
    ids=["no grouping", "a default that cannot be told from a listed value", "every row dropped"],
)
def test_a_check_with_nothing_to_measure_is_not_applicable(warehouse, tmp_path, parts, passed):
    case = approved(tmp_path, sales_map(**parts))
    rehearsal = rehearse(warehouse.owner, case.drafts(), case.snapshot)
    assert (len(states(rehearsal, "passed")), len(states(rehearsal, "not_applicable"))) == (passed, 9 - passed)
    assert rehearsal.receipt.actual["unmapped_values"] == {"state": "not_applicable"}
    assert rehearsal.passed


@pytest.mark.parametrize(
    ("code", "layer", "fault"),
    [
        ("duplicate_key", "silver", "INSERT INTO silver.sales TABLE silver.sales"),
        ("required_values", "silver", "UPDATE silver.sales SET sold_on = NULL WHERE sale_id = 'S1'"),
        ("cast_parity", "silver", "UPDATE silver.sales SET qty = NULL WHERE sale_id = 'S1'"),
        ("row_parity", "silver", "DELETE FROM bronze.sales WHERE sale_id = 'S5'"),
        ("unmapped_values", "silver", "UPDATE silver.sales SET heat = 'UNMAPPED' WHERE sale_id = 'S1'"),
        ("grain", "gold", "INSERT INTO gold.dim_item VALUES (7, 'Pie')"),
        ("calendar_coverage", "gold", "DELETE FROM gold.dim_date WHERE full_date = '2024-02-01'"),
        ("orphan_keys", "gold", "DELETE FROM gold.dim_item WHERE item_sk = -1"),
        ("totals", "gold", "UPDATE gold.fct_sales SET amount = amount + 0.01 WHERE sale_id = 'S1'"),
    ],
)
def test_each_check_catches_its_fault_and_blocks_the_next_layer(warehouse, grouped, code, layer, fault):
    rehearsal = rehearse(warehouse.owner, followed_by(grouped.drafts(), layer, fault), grouped.snapshot)
    assert not rehearsal.passed
    assert states(rehearsal, "failed") == [code]
    assert all(check.state == "blocked" for check in rehearsal.checks if (layer, check.layer) == ("silver", "gold"))


def test_no_value_from_a_row_reaches_the_result_or_the_servers_log(warehouse, sales, tmp_path_factory):
    rehearsal = rehearse(
        warehouse.owner, followed_by(sales.drafts(), "silver", "SELECT item::int FROM silver.sales"), sales.snapshot
    )
    assert states(rehearsal, "failed") == ["cast_parity"]
    with pytest.raises(psycopg.DataError):
        warehouse.sql("SELECT 'a control'::int")
    log = "".join(path.read_text() for path in tmp_path_factory.getbasetemp().glob("warehouse*/**/*.log"))
    assert "a control" in log
    assert "Tea" not in log + rehearsal.model_dump_json()


def test_stand_ins_keep_blankness_equality_and_every_condition(warehouse, tmp_path):
    mails = ["zelda@x.org", "zelda@x.org", " zelda@x.org", "test-wim@x.org", "test-1■2", " none ", " ", None]
    rows = [(f"S{max(n, 1)}", *ROWS[0][1:-1], mail) for n, mail in enumerate(mails)]
    tests = [when("E-mail", "starts_with", value=start) for start in ("t", "test-", "test-1■")]
    tests += [when("E-mail", "one_of", values=["none"]), when("E-mail", "blank")]
    flags = [
        {"name": f"flag_{n}", "type": "boolean", "derived_from": "Item", "when": [test]} for n, test in enumerate(tests)
    ]
    case = approved(tmp_path, sales_map(filters=[{"drop_duplicates": True}], derived=flags), rows=rows)
    drafts = case.drafts()
    assert list(drafts.blueprint.outcome.flags.values()) == [2, 2, 1, 1, 2]
    assert rehearse(warehouse.owner, drafts, case.snapshot).passed
    loaded = b"".join(bronze_csv(drafts.blueprint, case.snapshot, stand_ins=True)).decode()
    assert "x.org" not in loaded
    assert len({line.rpartition(",")[2] for line in loaded.splitlines()[1:]}) == len(set(mails))


def test_the_sandboxs_role_can_reach_nothing_else(warehouse):
    with sandbox(warehouse.owner) as box:
        info = box.session.info
        with pytest.raises(psycopg.OperationalError, match="not permitted to log in"):
            psycopg.connect(warehouse.dsn(f"{info.user}:{info.password}"))
        with pytest.raises(psycopg.OperationalError, match="permission denied"):
            psycopg.connect(warehouse.dsn(), dbname=info.dbname)
        for statement in "SET ROLE postgres", "CREATE ROLE other", "SET log_min_messages = info":
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                box.session.execute(statement)


def test_a_cancel_stops_the_running_query_and_drops_the_database(warehouse, sales):
    class Impatient(Progress):
        is_cancelled = False

        def report(self, stage, done=0, total=None):
            self.is_cancelled = stage == "Building gold"

    with pytest.raises(Cancelled):
        rehearse(
            warehouse.owner, followed_by(sales.drafts(), "gold", "SELECT pg_sleep(600)"), sales.snapshot, Impatient()
        )
    assert leftovers(warehouse) == []


def test_what_a_killed_run_left_is_swept_but_a_live_run_is_not(warehouse):
    dying = f"import os, sys\nfrom {sandbox.__module__} import sandbox\nwith sandbox(sys.argv[1]): os._exit(9)"
    with sandbox(warehouse.owner) as live:
        assert subprocess.run([sys.executable, "-c", dying, warehouse.owner]).returncode == 9
        assert len(leftovers(warehouse)) == 4
        for _ in range(50):  # the server takes a moment to see that the process is gone
            if sweep(warehouse.owner):
                break
            time.sleep(0.1)
        assert leftovers(warehouse) == [(live.session.info.dbname,)] * 2


def test_it_refuses_another_snapshot_and_a_role_that_cannot_make_a_sandbox(warehouse, sales, tmp_path):
    with pytest.raises(InputError, match="not the snapshot"):
        rehearse(warehouse.owner, sales.drafts(), snapshot_of(tmp_path, HEADER, ROWS[1:]))
    with pytest.raises(InputError, match="superuser"):
        rehearse(warehouse.dsn(), sales.drafts(), sales.snapshot)


def test_a_receipt_goes_stale_when_any_part_of_it_changes(warehouse, sales, tmp_path):
    drafts, seen = sales.drafts(), sales.snapshot.fingerprint
    receipt = RunReceipt.model_validate(rehearse(warehouse.owner, drafts, sales.snapshot).receipt.to_plain())
    assert receipt_state(receipt, drafts, seen) == "passed"
    assert stale_reasons(receipt, sales.drafts(calendar="today"), seen) == ["The SQL has changed."]
    assert stale_reasons(receipt, drafts, "another") == ["The snapshot has changed."]
    assert stale_reasons(receipt, drafts, seen, postgresql="9.6") == ["PostgreSQL or DuckDB has another version."]
    assert "The map has another revision." in stale_reasons(receipt, approved(tmp_path, revision=2).drafts(), seen)
    for change in {"app_version": "0"}, {"expected": {}, "actual": {}}:
        assert receipt_state(receipt.model_copy(update=change), drafts, seen) == "stale"
