"""Rehearsals and transform tests of a map that looks up other tables."""

from dataclasses import replace

import pytest

from seshat_engine.errors import InputError
from seshat_engine.sql.blueprint import OtherBuild
from seshat_engine.sql.rehearsal.proposals import make_test_from_row, propose_tests
from seshat_engine.sql.rehearsal.receipts import stale_reasons
from seshat_engine.sql.rehearsal.run import rehearse
from seshat_engine.sql.rehearsal.test_runner import run_tests
from seshat_engine.sql.transform_tests import TransformTest
from tests.seshat_engine.dryrun.maps import drop, when
from tests.seshat_engine.sql.stores import ROWS, approved_stores, built_as, hashed_skus, reached, store_maps


def figures(rehearsal):
    return {one.label: one.actual for check in rehearsal.checks for one in check.figures}


@pytest.mark.parametrize("change", [dict, hashed_skus])
def test_a_rehearsal_builds_the_other_tables_first_and_gives_the_dry_runs_counts(warehouse, tmp_path, change):
    stores = approved_stores(tmp_path, change(store_maps()))
    lines, built = stores["lines"], built_as(stores)
    done = rehearse(warehouse.owner, lines.drafts(looked_up=built), lines.snapshot, first=[*reached(stores).values()])
    assert done.passed, [check for check in done.checks if check.is_fault]
    expected = {"Rows matched by lookup order": "4", "Rows unmatched by lookup fx": "1", "Sum of usd": "153.00"}
    assert (expected | {"Members of dim_item in use": "2"}).items() <= figures(done).items()

    assert stale_reasons(done.receipt, lines.drafts(looked_up=built), lines.snapshot.fingerprint) == []
    later = lines.drafts(looked_up=built | {"rates": OtherBuild(digest="0" * 64)})
    assert stale_reasons(done.receipt, later, lines.snapshot.fingerprint) == [
        "rates, which is looked up, has another approval."
    ]


def test_a_rehearsal_on_other_rows_of_a_looked_up_table_fails(warehouse, stores, tmp_path):
    lines, others = stores["lines"], reached(approved_stores(tmp_path, products=ROWS["products"][:1]))
    done = rehearse(warehouse.owner, lines.drafts(), lines.snapshot, first=[*others.values()])
    assert (done.passed, figures(done)["Rows unmatched by lookup product"]) == (False, "2")
    with pytest.raises(InputError, match="rows of products that this map was approved on are gone"):
        rehearse(warehouse.owner, lines.drafts(), lines.snapshot, first=[replace(others["products"], snapshot=None)])


def test_a_dropped_personal_column_that_is_matched_on_gets_no_stand_in(tmp_path):
    maps = store_maps()
    maps["returns"]["columns"].append(drop("ref", pii=True))
    maps["returns"]["lookups"].append({"id": "order", "table": "rates", "match": {"ref": "currency"}})
    stores = approved_stores(tmp_path, maps, returns=[("r", "2024-01-01", "P1", "GBP")], rates=ROWS["rates"][1:])
    assert stores["returns"].drafts().blueprint.stand_in_names == []


def test_a_typed_test_gives_rows_of_the_tables_that_are_looked_up(warehouse, stores):
    given, tea = [{"id": "r", "returned_on": "2024-03-01", "sku": " P1"}], {"sku": "P1", "item": "Tea"}
    tables = [{"products": [tea]}, {"products": [tea | {"item": "Jam"}]}, {}, {"products": [tea, tea]}]
    tables += [{"shops": [tea]}, {"products": [tea | {"colour": "red"}]}]
    tests = [TransformTest(name="T", given=given, expected=[{"item": "Tea"}], looked_up=one) for one in tables]
    right, wrong, *stopped = run_tests(warehouse.owner, stores["returns"].drafts(), tests)
    assert (right.passed, wrong.passed, len({test.fingerprint for test in tests})) == (True, False, 6)
    causes = "no match in silver.products for a row. Mend the rows", "same sku", "not look up shops", '"colour"'
    for result, cause in zip(stopped, causes, strict=True):
        assert cause in result.problem

    too_large = tests[0].model_copy(update={"given": [{}], "expected": [], "looked_up": {"rates": [{"rate": "12345"}]}})
    assert (
        "rate does not fit numeric(8,4)" in run_tests(warehouse.owner, stores["lines"].drafts(), [too_large])[0].problem
    )


@pytest.mark.parametrize("change", [dict, hashed_skus])
def test_proposed_tests_show_each_lookup_and_the_edges_of_an_as_of(warehouse, tmp_path, change):
    maps = change(store_maps())
    maps["lines"]["row_filters"] = [{"id": "F1", "drop_when": [when("currency", "one_of", values=["XXX"])]}]
    lines = approved_stores(tmp_path, maps)["lines"]
    blueprint = lines.drafts().blueprint
    tests = {test.name: test for test in propose_tests(blueprint)}
    assert [name for name in tests if name != "sku is hashed"] == [
        "An ordinary row reaches silver",
        "Filter F1 drops its row",
        "usd is worked out",
        "Lookup order takes from the row that matches",
        "Lookup order drops a row that has no match",
        "Lookup fx takes from the row that matches",
        "Lookup fx keeps a row that has no match",
        "Lookup fx takes the row whose since equals ours",
        "Lookup fx takes the latest row before ours",
        "Lookup fx keeps a row that comes before the first since",
        "Lookup product takes from the row that matches",
        "Lookup product keeps a row that has no match",
        "freight_share is spread over two rows",
    ]
    edge = tests["Lookup fx takes the latest row before ours"]
    assert [(row["since"], row["rate"]) for row in edge.looked_up["rates"]] == [
        ("2024-03-23", "2"),
        ("2024-03-24", "12.5"),
        ("2024-03-26", "2"),
    ]
    assert (edge.expected[0]["sold_on"], edge.expected[0]["rate"]) == ("2024-03-25", "12.5000")

    from_row = make_test_from_row(blueprint, lines.snapshot, 0, masked=())
    assert (from_row.given[0]["amount"], from_row.expected[0]["item"]) == ("10", "Example")
    results = run_tests(warehouse.owner, lines.drafts(), [*tests.values(), from_row])
    assert [(one.name, one.problem, one.differences) for one in results if not one.passed] == []
