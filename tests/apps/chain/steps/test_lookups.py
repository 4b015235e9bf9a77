"""Looking up another table in step 5, on made-up tables."""

import pytest

from apps.chain.services import answers
from apps.sources.models import Connection, Table
from apps.workflow.state import state_of
from seshat_engine.maps.document import Remap
from tests.apps.chain.steps.forms_on_page import form_on
from tests.apps.chain.steps.working import StepPages, text_of
from tests.apps.saved_steps import once
from tests.apps.team import run_jobs

GOODS = "sku,title,shelf\n" + "".join(f"K{n},Thing {n},Shelf {n % 3}\n" for n in range(8))
SOLD = "sale_no,sku,amount\n" + "".join(f"S{n},K{9 if n < 2 else n % 6},{n + 1}.50\n" for n in range(40))


def two_tables(team):
    team.upload(GOODS.encode(), "goods")
    team.upload(SOLD.encode(), "sold")


@pytest.fixture
def pages(team):
    once(two_tables, team)
    return StepPages(team.ana, "sold")


def send(pages, about="table:goods", **changes):
    form = form_on(pages.get("filters", add="lookup", edit=about), "lookup") | changes
    response = pages.client.post(f"{pages.url('filters')}?add=lookup&edit={about}", form)
    run_jobs()
    return response


def question(pages):
    return next((item for item in pages.state.questions.items if item.question.key == "unmatched:goods"), None)


def test_a_lookup_is_proposed_on_their_key_tried_and_saved(pages):
    assert "goods" in pages.read("filters", add="lookup")
    tried = text_of(send(pages, take=["shelf"], preview="true"))
    assert "It matches 38 rows, and finds no match for 2." in tried
    assert pages.map.lookups == []

    assert send(pages, take=["shelf"]).status_code == 302
    assert [one.to_plain() for one in pages.map.lookups] == [{"id": "goods", "table": "goods", "match": {"sku": "sku"}}]
    page = pages.read("filters")
    assert "Takes shelf . A row with no match stops the build." in page
    assert "unmatched 2 their amount 4.00" in page
    assert "K9" in text_of(pages.client.get("/tables/sold/dry-run/rows/unmatched-Z29vZHM/"))


def test_saving_it_unchanged_changes_nothing_and_each_part_can_be_changed(pages):
    send(pages, take=["title", "shelf"])
    revision = pages.state.draft.revision
    assert (send(pages, "goods").status_code, pages.state.draft.revision) == (302, revision)
    send(pages, "goods", id="article", take=["shelf"], name_1="aisle")
    assert [(one.name, one.lookup, one.take) for one in pages.map.derived_columns] == [("aisle", "article", "shelf")]
    pages.choose("filters", "remove_lookup", "article")
    assert (pages.map.lookups, pages.map.derived_columns, pages.state.outcome.blockers) == ([], [], [])


def test_one_decision_covers_the_lookups_and_a_change_reopens_it(pages):
    send(pages, take=["shelf"])
    pages.choose("filters", "accept_all")
    assert pages.undecided(5) == ["lookups"]
    pages.choose("filters", "decide", decide="true", reason="Every sale has an article.")
    assert pages.undecided(5) == []
    send(pages, "goods", take=["shelf", "title"])
    assert pages.undecided(5) == ["lookups"]


def test_the_data_owner_is_asked_about_unmatched_rows_and_can_change_their_mind(pages, team):
    send(pages, take=["shelf"])
    pages.choose("filters", "decide", decide="true")
    assert (question(pages).owner, question(pages).status) == ("data_owner", "open")
    for option, rows, blockers in ("drop", 38, []), ("keep", 40, []), ("block", 40, ["lookup_unmatched"]):
        answers.answer(
            "sold", question(pages).id, option=option, note="", subject=question(pages).subject, actor=team.dee
        )
        run_jobs()
        outcome = pages.state.outcome
        assert (outcome.silver_rows, [one.code for one in outcome.blockers]) == (rows, blockers)
        assert (question(pages).status, pages.undecided(5)) == ("answered", [])


def test_the_question_closes_when_the_other_table_s_map_mends_the_rows(pages, team):
    send(pages, take=["shelf"])
    team.edit("goods", lambda goods: goods.column("sku").value_map.append(Remap(old="K7", new="K9")))
    assert (pages.state.outcome.lookups[0].unmatched, question(pages).status) == (0, "closed")


def test_a_dimension_of_the_other_table_is_shared_and_unshared(pages):
    [theirs] = state_of("goods").draft.source_map.gold_star.dimensions
    send(pages, take=["shelf"], share=[theirs.name.removeprefix("gold.")], unmatched="keep")
    [shared] = [one for one in pages.map.gold_star.dimensions if one.lookup]
    assert (shared.name, shared.attributes, pages.state.outcome.blockers) == (theirs.name, ["sku", "shelf"], [])
    send(pages, "goods", share=[])
    assert {"sku", "shelf"} <= set(pages.map.gold_star.degenerate_dimensions)
    assert pages.state.outcome.blockers == []


def test_what_would_break_is_refused_with_its_cause(pages, team):
    assert "Choose both columns of a pair" in text_of(send(pages, theirs_0=""))
    send(pages, take=["shelf"])
    assert "already finds those rows" in text_of(send(pages))
    assert "is used by the lookup goods" in text_of(pages.post("keep", "keep_or_drop", "sku", decision="drop"))
    pages.choose("filters", "filter", column_0="shelf", test_0="blank", reason="No shelf.")
    assert "shelf is taken through it, and used by F1" in text_of(pages.post("filters", "remove_lookup", "goods"))
    circle = send(StepPages(team.ana, "goods"), "table:sold", ours_0="sku", theirs_0="sku")
    assert "tables would need each other" in text_of(circle)


def test_a_table_of_a_limited_connection_is_neither_offered_nor_described(pages, team):
    connection = Connection.objects.create(name="limited", locked_url="", address="")
    connection.people.add(team.max)
    Table.objects.filter(pk="goods").update(connection=connection, delivery=None)
    for query in {}, {"edit": "table:goods"}:
        page = pages.read("filters", add="lookup", **query)
        assert ("no other table with a map" in page, "shelf" in page) == (True, False)
    pages.post("filters", "lookup", "table:goods", id="goods", unmatched="block", ours_0="sku")
    assert pages.map.lookups == []
