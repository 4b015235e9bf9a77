from seshat_engine.sql.rehearsal.proposals import make_test_from_row, propose_tests
from seshat_engine.sql.rehearsal.receipts import receipt_state
from seshat_engine.sql.rehearsal.test_runner import run_tests
from seshat_engine.sql.transform_tests import TransformTest
from tests.seshat_engine.dryrun.maps import CALENDAR, keep, measure, plain_map, term, when
from tests.seshat_engine.sql.building import approved, approved_feed

SALE = {"Sale ID": "A", "Day": "2024-03-01", "Item": " Tea", "Qty": "2", "Amount": "5"}


def test_rows_are_compared_in_any_order_and_a_difference_reads_as_a_sentence(warehouse, sales):
    given = [SALE, SALE | {"Sale ID": "B", "Item": ""}, SALE | {"Sale ID": "C", "Amount": " "}]
    expected = [{"sale_id": "B", "amount": "5.0"}, {"sale_id": "A", "item": "Tea", "amount": "5"}]
    tests = [
        TransformTest(name="right", given=given, expected=expected),
        TransformTest(name="wrong", given=given, expected=[{"sale_id": "A", "qty": "3"}, {"sale_id": "C"}]),
        TransformTest(name="wrong key", given=[SALE], expected=[{"sale_id": "a", "qty": "2"}]),
        TransformTest(name="misfit", given=[SALE | {"Qty": "two"}], expected=[]),
        TransformTest(name="renamed", given=[SALE], expected=[{"quantity": "2"}]),
        TransformTest(name="unreadable", given=[SALE], expected=[{"qty": "two"}]),
    ]
    drafts = sales.drafts()
    right, wrong, wrong_key, *stopped = results = run_tests(warehouse.owner, drafts, tests)
    assert [result.passed for result in results] == [True] + [False] * 5
    assert wrong.differences == [
        "Where sale_id = “A”, qty is “2” and should be “3”.",
        "This row did not come out: sale_id = “C”, qty = NULL.",
        "This row should not come out: sale_id = “B”, qty = “2”.",
    ]
    assert wrong_key.differences == ["sale_id is “A” and should be “a”."]
    for result, cause in zip(stopped, ("does not fit integer", 'no column "quantity"', "row 1, qty"), strict=True):
        assert cause in result.problem
    assert [receipt_state(right.receipt, drafts, test.fingerprint) for test in tests[:2]] == ["passed", "stale"]


def test_each_rule_gets_a_proposed_case_that_the_sql_passes(warehouse, tmp_path):
    columns = [
        keep("id", transform="hmac_sha256"),
        keep("day", "timestamptz", CALENDAR, date_format="%d/%m/%Y %H:%M", time_zone="Africa/Cairo"),
        keep("item", repair_encoding=True, null_tokens=["N/A"], letter_case="upper", missing_policy="sentinel:'NONE'"),
        keep("paid", "boolean", true_values=["Y"], value_map=[{"from": "ok", "to": "Y"}]),
        measure("qty", "integer", missing_policy="fill:'1'"),
        measure(
            "total", number_format={"decimal": ",", "thousands": "."}, fill_from=term("multiply", "qty", {"value": "3"})
        ),
    ]
    derived = [
        {"name": "is_bulk", "derived_from": "qty", "when": [when("qty", "greater_than", value="50")]},
        {"name": "heat", "derived_from": "item", "value_map": [{"from": "TEA", "to": "Hot"}], "unmapped_default": "?"},
        {"name": "price", "derived_from": "qty", "type": "numeric(9,2)", "formula": term("divide", "total", "qty")},
    ]
    filters = [[when("qty", "less_than", value="1"), when("item", "blank")], {"drop_duplicates": True}]
    case = approved(
        tmp_path, plain_map(columns, filters=filters, derived=derived), [c["source_name"] for c in columns], []
    )
    tests = propose_tests(case.drafts().blueprint)
    assert [test.name for test in tests] == [
        "An ordinary row reaches silver",
        "Filter F1 drops its row",
        "id is hashed",
        "day is read in the source's format",
        "item has its encoding repaired",
        "item reads a null token as missing",
        "item is put in upper case",
        "A missing item gets its sentinel",
        "paid is remapped",
        "paid reads its word for true",
        "A missing qty gets its fill",
        "total is read in the source's format",
        "A missing total is worked out",
        "is_bulk is true",
        "is_bulk is false",
        "heat groups a listed value",
        "heat meets a value that is not listed",
        "price is worked out",
        "Filter F2 keeps one of two equal rows",
    ]
    results = run_tests(warehouse.owner, case.drafts(), tests)
    assert [(one.name, one.differences, one.problem) for one in results if not one.passed] == []


def test_a_real_row_becomes_a_case_without_its_personal_values(warehouse, sales):
    drafts = sales.drafts()
    kept, dropped = (make_test_from_row(drafts.blueprint, sales.snapshot, row, masked={"Day"}) for row in (0, 5))
    assert (kept.given[0]["Item"], kept.expected[0]["item"], dropped.expected) == (" Tea ", "Tea", [])
    assert not any(value in kept.model_dump_json() + dropped.model_dump_json() for value in ("zelda", "wim", "01-30"))
    assert all(result.passed for result in run_tests(warehouse.owner, drafts, [kept, dropped]))


def test_each_kind_of_derived_column_and_the_latest_row_get_a_case_that_the_sql_passes(warehouse, tmp_path):
    drafts = approved_feed(tmp_path).drafts()
    tests = propose_tests(drafts.blueprint)
    subjects = [*(one.name for one in drafts.blueprint.source_map.derived_columns), "Filter F1", "Filter F3"]
    assert [name for name in subjects if not any(test.name.startswith(f"{name} ") for test in tests)] == []
    assert [
        result.differences or result.problem
        for result in run_tests(warehouse.owner, drafts, tests)
        if not result.passed
    ] == []
