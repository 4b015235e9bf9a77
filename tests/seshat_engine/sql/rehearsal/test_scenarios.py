"""The incremental build is compared with a full one, and each comparison can fail."""

from dataclasses import replace

import pytest

from seshat_engine.sql.drafts import drafts_of
from seshat_engine.sql.rehearsal.receipts import stale_reasons
from seshat_engine.sql.rehearsal.run import Rehearsal, rehearse
from tests.seshat_engine.dryrun.maps import drop, when
from tests.seshat_engine.sql.building import HEADER, approved, approved_feed, sales_map
from tests.seshat_engine.sql.stores import approved_stores, built_as, reached
from tests.seshat_engine.unpivot import wide

ALL = ["late_rows", "replayed_batch", "update", "delete"]
ITEMS = {7: ("Saffron", "Spices"), 12: ("Truffle", "Food")}
ROWS = [
    (
        f"SALE-{n}",
        f"2024-02-{n:02}",
        *ITEMS.get(n, [("Tea", "Drinks"), ("Cake", "Food")][n % 2]),
        str(n),
        f"{n}.25",
        "test-wim@example.com" if n == 5 else f"zelda{n}@example.com",
        str(1 + n // 10),
    )
    for n in range(1, 27)
]
COPIES = {"drop_duplicates": True}


def loaded(folder, rows=ROWS, **parts):
    plain = sales_map(**parts)
    plain["columns"].append(drop("Load ID"))
    return approved(folder, plain, [*HEADER, "Load ID"], rows)


def by_date(case, column, **options):
    """These cases have no measured profile, so the column is said to hold dates."""
    blueprint = case.drafts(incremental_by=column, **options).blueprint
    dated = [one.model_copy(update={"proposed_type": "date"}) for one in blueprint.profile.columns]
    return drafts_of(replace(blueprint, profile=blueprint.profile.with_columns(dated)))


def tried(warehouse, case, edit=str):
    drafts = case.drafts(incremental_by="Load ID")
    return rehearse(warehouse.owner, replace(drafts, incremental_sql=edit(drafts.incremental_sql)), case.snapshot)


def in_state(rehearsal, state):
    return [one.code for one in rehearsal.scenarios if one.state == state]


def moved(scenario):
    return {one.table: (one.came, one.went) for one in scenario.tables}


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    return loaded(tmp_path_factory.mktemp("loaded"))


def test_each_scenario_changes_the_tables_and_has_a_receipt_with_counts_and_no_value(warehouse, sales):
    rehearsal = tried(warehouse, sales)
    late, replay, update, delete = rehearsal.scenarios
    assert (rehearsal.passed, in_state(rehearsal, "passed")) == (True, ALL)
    # The five oldest, the one sale of a rare item, and the test sale.
    assert late.changed == {"Rows held back, then landed": 7}
    assert moved(late) == {
        "silver.sales": (6, 0),
        "gold.dim_item": (1, 0),
        "gold.dim_date": (6, 0),
        "gold.fct_sales": (6, 0),
    }
    assert [one.rows for one in late.tables] == [25, 5, 26, 25]
    assert replay.changed == {"Rows landed a second time": 7}
    assert "Both builds stopped and changed nothing" in replay.note
    assert (*update.changed.values(), moved(update)["silver.sales"]) == (5, (5, 5))
    assert sum(delete.changed.values()) == moved(delete)["silver.sales"][1] > delete.changed["Rows deleted"] > 0

    assert Rehearsal.model_validate_json(rehearsal.model_dump_json()) == rehearsal
    stored = rehearsal.model_dump_json(include={"scenarios"})
    assert not any(value in stored for value in ("SALE-", "2024-0", "Saffron", "zelda", ".25"))
    assert len({one.receipt.evidence_hash for one in rehearsal.scenarios}) == 4
    assert tried(warehouse, sales) == rehearsal

    fingerprint = sales.snapshot.fingerprint
    assert stale_reasons(late.receipt, sales.drafts(incremental_by="Load ID"), fingerprint) == []
    assert stale_reasons(late.receipt, sales.drafts(incremental_by="Load ID"), "x") == ["The snapshot has changed."]
    for other in sales.drafts(), by_date(sales, "Day"):
        assert stale_reasons(late.receipt, other, fingerprint) == ["The SQL has changed."]


def test_without_an_incremental_build_a_rehearsal_is_stored_as_it_always_was(warehouse, sales):
    rehearsal = rehearse(warehouse.owner, sales.drafts(), sales.snapshot)
    assert (list(rehearsal.to_plain()), len(rehearsal.receipt.actual)) == (["checks", "receipt"], 9)


def spoiled(table, statement):
    """The real build, then a statement that undoes part of its work. `was` is the table before it."""
    return lambda sql: f"DROP TABLE IF EXISTS was; CREATE TEMPORARY TABLE was AS TABLE {table};\n{sql}\n{statement}"


BROKEN = {
    "takes only rows newer than those built": (
        "silver.sales",
        "DELETE FROM silver.sales WHERE sale_id NOT IN (SELECT sale_id FROM was) "
        "AND sold_on < (SELECT max(sold_on) FROM was)",
        ["late_rows"],
    ),
    "gets the earlier days of the calendar wrong": (
        "gold.dim_date",
        "UPDATE gold.dim_date SET year = 0 WHERE full_date < (SELECT min(full_date) FROM was)",
        ["late_rows"],
    ),
    "leaves a fact's amount as it was": (
        "gold.fct_sales",
        "UPDATE gold.fct_sales AS fact SET amount = was.amount FROM was WHERE was.sale_id = fact.sale_id",
        ["update"],
    ),
    "never deletes from silver": (
        "silver.sales",
        "INSERT INTO silver.sales TABLE was ON CONFLICT DO NOTHING",
        ["delete"],
    ),
    "keeps a member that has no row left": (
        "gold.dim_item",
        "INSERT INTO gold.dim_item TABLE was ON CONFLICT DO NOTHING",
        ["delete"],
    ),
}


@pytest.mark.lengthy
@pytest.mark.parametrize(("table", "statement", "failed"), BROKEN.values(), ids=BROKEN)
def test_a_broken_build_fails_the_scenario_that_it_gets_wrong(warehouse, sales, table, statement, failed):
    rehearsal = tried(warehouse, sales, spoiled(table, statement))
    assert (rehearsal.passed, in_state(rehearsal, "failed")) == (False, failed)
    assert in_state(rehearsal, "passed") == [code for code in ALL if code not in failed]
    [scenario] = [one for one in rehearsal.scenarios if one.state == "failed"]
    assert [one.table for one in scenario.tables if one.missing or one.surplus] == [table]
    assert not scenario.receipt.passed


@pytest.mark.lengthy
def test_a_build_that_counts_a_replayed_batch_twice_fails(warehouse, tmp_path):
    case = loaded(tmp_path, filters=[COPIES])
    replay = tried(warehouse, case).scenarios[1]
    assert (replay.state, replay.note) == ("passed", "The map drops the copies, so silver gained no row.")
    twice = "SELECT sale_id FROM bronze.sales GROUP BY 1 HAVING count(*) > 1"
    doubling = spoiled("silver.sales", f"UPDATE gold.fct_sales SET amount = amount * 2 WHERE sale_id IN ({twice})")
    late, replay, *_ = tried(warehouse, case, doubling).scenarios
    assert (late.state, replay.state, replay.tables[-1].missing) == ("passed", "failed", 7)


_REPEATS = "EXISTS (SELECT FROM bronze.sales GROUP BY sale_id HAVING count(*) > 1)"
_NEW = "(SELECT count(*) FROM bronze.sales) = 26"


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("edit", "code", "note"),
    [
        (
            lambda sql: f"DELETE FROM gold.fct_sales WHERE {_REPEATS}; COMMIT;\n{sql}",
            "replayed_batch",
            "Both builds stopped, but the incremental one had changed gold.fct_sales.",
        ),
        (
            lambda sql: (
                "CREATE TABLE IF NOT EXISTS landed (LIKE bronze.sales); TRUNCATE landed; "
                "WITH gone AS (DELETE FROM bronze.sales RETURNING *) INSERT INTO landed TABLE gone; "
                f"INSERT INTO bronze.sales SELECT DISTINCT * FROM landed;\n{sql}\n"
                "DELETE FROM bronze.sales; INSERT INTO bronze.sales TABLE landed"
            ),
            "replayed_batch",
            "The incremental build went on where the full build stops. The key of silver.sales repeats.",
        ),
        (
            lambda sql: f"SELECT day::integer FROM bronze.sales WHERE {_NEW};\n{sql}",
            "late_rows",
            "The incremental build stopped, and the full build did not. "
            "PostgreSQL refused a value (InvalidTextRepresentation).",
        ),
    ],
    ids=["stops halfway", "does not stop", "stops for no reason"],
)
def test_a_build_must_stop_where_the_full_one_does_and_only_there(warehouse, sales, edit, code, note):
    scenario = tried(warehouse, sales, edit).scenarios[ALL.index(code)]
    assert (scenario.state, scenario.note) == ("failed", note)


@pytest.mark.lengthy
def test_a_build_that_falls_back_to_a_full_one_has_shown_nothing(warehouse, sales):
    rehearsal = tried(warehouse, sales, lambda sql: f"SET seshat.full_build = on;\n{sql}")
    assert in_state(rehearsal, "not_shown") == ALL
    assert all("in full" in one.note and not one.receipt.passed for one in rehearsal.scenarios)


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("rows", "parts", "notes"),
    [
        (ROWS[:1], {}, ["none can come late", "Both builds stopped", "has other values", "would be left with no rows"]),
        (ROWS, {"filters": [[when("Sale ID", "starts_with", value="S")]]}, ["No row reaches silver"] * 4),
    ],
    ids=["one row", "every row dropped"],
)
def test_a_scenario_that_cannot_be_made_has_not_passed_and_says_why(warehouse, tmp_path, rows, parts, notes):
    rehearsal = tried(warehouse, loaded(tmp_path, rows, **parts))
    for scenario, note in zip(rehearsal.scenarios, notes, strict=True):
        assert note in scenario.note
        assert scenario.receipt.passed == (scenario.state != "not_shown") == (note == "Both builds stopped")


def test_no_scenario_is_run_on_a_full_build_that_failed(warehouse, sales):
    drafts = sales.drafts(incremental_by="Load ID")
    broken = replace(drafts, gold_sql=f"{drafts.gold_sql} UPDATE gold.fct_sales SET amount = 0")
    assert in_state(rehearse(warehouse.owner, broken, sales.snapshot), "not_shown") == ALL


@pytest.mark.lengthy
def test_a_feed_of_changes_with_allocations_is_proved(warehouse, tmp_path):
    feed = approved_feed(tmp_path)
    assert in_state(rehearse(warehouse.owner, by_date(feed, "changed_at"), feed.snapshot), "passed") == ALL


@pytest.mark.lengthy
def test_a_map_that_numbers_repeated_rows_keeps_a_replayed_batch_and_says_so(warehouse, tmp_path):
    line = {"name": "line", "type": "integer", "derived_from": "Sale ID", "generate": "occurrence"}
    rehearsal = tried(warehouse, loaded(tmp_path, key=["sale_id", "line"], derived=[line]))
    assert in_state(rehearsal, "passed") == ALL
    assert rehearsal.scenarios[1].note == "The map keeps repeated rows, so silver gained 7 rows in both builds."


@pytest.mark.lengthy
def test_a_map_that_unpivots_is_proved(warehouse, tmp_path):
    plain, rows = wide.wide_map(), [(f"Store {n}", "" if n % 2 else str(n), "2", str(n), "1") for n in range(12)]
    plain["columns"].append(drop("Load ID"))
    assert in_state(tried(warehouse, approved(tmp_path, plain, [*wide.HEADER, "Load ID"], rows)), "passed") == ALL


@pytest.mark.lengthy
def test_a_map_that_looks_up_other_tables_is_proved(warehouse, tmp_path):
    stores = approved_stores(tmp_path, returns=[(f"r{n}", f"2024-01-{n:02}", f"P{1 + n % 2}") for n in range(1, 13)])
    returns, first = stores["returns"], [reached(stores)["products"]]
    drafts = by_date(returns, "returned_on", looked_up=built_as(stores))
    rehearsal = rehearse(warehouse.owner, drafts, returns.snapshot, first=first)
    assert in_state(rehearsal, "passed") == ALL
    assert rehearsal.scenarios[0].receipt.looked_up == rehearsal.receipt.looked_up != {}
