import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.audit.models import Event
from apps.builds.models import BuildReceipt, CaseVersion
from apps.builds.services import checkpoints, rehearsals, transform_tests
from apps.core.errors import Conflict, Forbidden, Invalid
from seshat_engine.exports.sql_files import sql_files
from seshat_engine.maps.document import Remap
from seshat_engine.sql.transform_tests import TransformTest
from tests.apps.builds.deploying import build_of, clone, export, finished, item_test
from tests.apps.team import client_of, run_jobs

TESTS = "/tables/shop/build/tests/"


def fields_of(page):
    """What a browser would post from the grid."""
    posted = {}
    for tag in re.findall(r"<input [^>]+>", page.text):
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', tag))
        if attributes.get("type") != "checkbox" or "checked" in tag:
            posted.setdefault(attributes["name"], []).append(unescape(attributes.get("value", "")))
    return posted


def type_into(posted, side, column, text):
    posted[f"{side}_cell"][posted[f"{side}_column"].index(column)] = text


def spell_coffee(source_map):
    source_map.column("Item").value_map.append(Remap(old="Cofee", new="Coffee"))


def add(team, test):
    number = transform_tests.add_test("shop", test, actor=team.ana)
    run_jobs()
    return build_of("shop").test_numbered(number)


def test_a_wrong_row_holds_the_sql_back_until_a_mended_map_is_approved(team, ready, tmp_path):
    ana = client_of(team.ana)
    assert "real.person" not in ana.get(f"{TESTS}rows/").text
    grid = ana.get(f"{TESTS}new/?row=1")
    assert "real.person" not in grid.text
    posted = fields_of(grid)
    assert "This is what the row gives today" in ana.post(f"{TESTS}new/?row=1", posted).text
    type_into(posted, "expected", "item", "Coffee")
    assert ana.post(f"{TESTS}new/?row=1", posted).status_code == 302
    assert "CREATE TABLE" not in ana.get("/tables/shop/build/drafts/").text, "nor before the test has run"
    run_jobs()

    assert "item is “Cofee” and should be “Coffee”" in ana.get(f"{TESTS}1/").text
    assert "CREATE TABLE" not in ana.get("/tables/shop/build/drafts/").text
    assert ana.post("/tables/shop/build/drafts/zip/").status_code == 409
    for include in "sql", "metabase":
        refusal = ana.post(reverse("exports:zip", args=[ready]), {"include": include})
        assert (refusal.status_code, "red (T1)" in refusal.text) == (409, True)
    for refused in (lambda: rehearsals.rehearse(ready, actor=team.ana)), (lambda: export(team, ready, "sql")):
        with pytest.raises(Conflict, match=r"red \(T1\)"):
            refused()
    assert export(team, ready).state == "done"

    team.edit(ready, spell_coffee)
    assert build_of(ready).test_numbered(1).state == "failed"
    team.approve(ready)
    assert build_of(ready).test_numbered(1).state == "stale"
    assert export(team, ready, "sql").state == "done"
    assert build_of(ready).test_numbered(1).state == "passed"
    files = [path for path in clone(tmp_path / "maps").glob("[!.]*/**/*") if path.is_file()]
    exported = "".join(path.read_text() for path in files)
    assert "'Coffee'" in exported
    assert "S-001" not in exported
    assert "real.person" not in exported


def test_a_test_from_a_row_is_exported_only_once_its_values_are_replaced(team, shop):
    team.edit(shop, spell_coffee)
    team.approve(shop)
    finished(checkpoints.look_for_collisions(shop, actor=team.ana))
    start = transform_tests.from_row(build_of(shop), 1)
    transform_tests.add_test(shop, start.model_copy(update={"expected": [{"item": "Coffee"}]}), row=1, actor=team.ana)

    def change(given, expected):
        case = build_of(shop).test_numbered(1)
        test = TransformTest(name="Row 1", given=[case.test.given[0] | given], expected=[expected])
        transform_tests.change_test(shop, 1, test, seen_version=case.version.pk, actor=team.ana)
        run_jobs()
        return build_of(shop).test_numbered(1).real_columns

    def is_exported():
        return "unit_tests" in "".join(sql_files(build_of(shop).drafts).values())

    assert build_of(shop).test_numbered(1).real_columns == ["Sale ID", "Sale Date", "Total"], "the map names Cofee"
    made_up = {"Sale ID": " s-001 ", "Sale Date": "2020-01-01", "Total": "9.99"}
    assert change(made_up, {"item": "Coffee"}) == ["Sale ID"]
    assert not is_exported()
    assert "is not exported" in client_of(team.gil).get(f"{TESTS}1/").text
    assert change({"Sale ID": "X-1", "Total": "2.5"}, {"total": "2.50"}) == ["total"]
    assert change({"Total": "9.99"}, {"total": "9.99"}) == []
    assert is_exported()


def test_a_new_approval_does_not_get_sql_past_a_test_that_is_still_red(team, approved):
    add(team, item_test())
    team.edit(approved, lambda source_map: setattr(source_map.column("Item"), "reason", "What was sold."))
    team.approve(approved)
    assert "red (T1)" in export(team, approved, "sql").error
    assert not build_of(approved).table.exports.exists()


def test_removing_a_red_test_frees_the_sql_and_is_on_record(team, ready):
    seen = add(team, item_test()).version.pk
    with pytest.raises(Invalid, match="Say why"):
        transform_tests.remove_test(ready, 1, reason=" ", seen_version=seen, actor=team.ana)
    with pytest.raises(Forbidden):
        transform_tests.remove_test(ready, 1, reason="Wrong.", seen_version=seen, actor=team.gil)
    client_of(team.ana).post(f"{TESTS}1/remove/", {"removal-reason": "It is a <brand>.", "removal-seen_version": seen})
    assert not build_of(ready).why_no_sql
    assert Event.objects.get(action="test.removed").details["was"] == "failed"
    assert "It is a &lt;brand&gt;." in client_of(team.gil).get(TESTS).text
    assert str(add(team, item_test())) == "T2"


def test_proposals_block_nothing_and_count_once_confirmed(team, shop, steady_queries):
    team.edit(shop, spell_coffee)
    team.approve(shop)
    finished(checkpoints.look_for_collisions(shop, actor=team.ana))
    finished(transform_tests.propose_tests(shop, actor=team.ana))
    proposed = build_of(shop).proposals
    assert len({test.fingerprint for test in proposed}) == len(proposed) > 1
    assert not build_of(shop).why_no_sql
    ana = client_of(team.ana)

    def queries():
        with CaptureQueriesContext(connection) as seen:
            assert {ana.get(page).status_code for page in (TESTS, "/tables/shop/build/receipts/")} == {200}
        return len(seen)

    counts = []
    for some in proposed[:1], proposed[1:]:
        ana.post(f"{TESTS}confirm/", {"proposal": [test.fingerprint for test in some]})
        run_jobs()
        counts.append(queries())
        assert [case.test for case in build_of(shop).tests][-len(some) :] == some
    assert [case.state for case in build_of(shop).tests] == ["passed"] * len(proposed)
    assert build_of(shop).proposals == []
    assert counts[0] == counts[1]


def test_the_grid_grows_without_saving_and_a_stale_save_loses_nothing(team, ready):
    case, ana = add(team, item_test(given=" Tea ", expected="Tea")), client_of(team.ana)
    posted = fields_of(ana.get(f"{TESTS}1/"))
    grown = fields_of(ana.post(f"{TESTS}1/", posted | {"add": "given"}))
    assert grown["given_cell"] == posted["given_cell"] * 2
    assert fields_of(ana.post(f"{TESTS}1/", grown | {"drop": "given 2"}))["given_cell"] == posted["given_cell"]
    assert ana.post(f"{TESTS}1/", posted).status_code == 302
    assert CaseVersion.objects.count() == 1, "nothing had changed"

    transform_tests.change_test(ready, 1, item_test(), seen_version=case.version.pk, actor=team.max)
    assert build_of(ready).judge(case.last_run.receipt).stale_reasons == ["The test's rows have changed."]
    type_into(posted, "given", "Item", "Typed meanwhile")
    refused = ana.post(f"{TESTS}1/", posted).text
    assert "Someone changed or removed T1" in refused
    assert "Typed meanwhile" in refused


def test_a_masked_column_takes_only_made_up_values(team, ready):
    for typed in "real.person1@example.com", "in.no.row@example.com":
        with pytest.raises(Invalid, match="never holds a real value of Customer Email"):
            add(team, item_test(**{"Customer Email": typed}))
    assert add(team, item_test(expected="Cofee", **{"Customer Email": "made-up@example.com"})).state == "passed"


def test_flagging_a_column_later_hides_its_values_in_tests_and_receipts(team, ready):
    test = item_test(given="Noor Example", expected="Noor Example")
    test.expected[0]["total"] = "2.50"
    receipt = add(team, test).last_run.receipt
    assert b"Noor" not in b"".join(one.sealed for one in (*CaseVersion.objects.all(), *BuildReceipt.objects.all()))
    team.edit(ready, lambda source_map: setattr(source_map.column("Item"), "pii", True))
    gil = client_of(team.gil)
    for page in TESTS, f"{TESTS}1/", "/tables/shop/build/receipts/", f"/tables/shop/build/receipts/{receipt.pk}.json":
        assert "Noor" not in gil.get(page).text
    finished(transform_tests.run_tests(ready, actor=team.ana))
    exported = "".join(sql_files(build_of(ready).drafts).values())
    assert "made-up-1" in exported
    assert "Noor" not in exported
