"""Each status of the steps and the history changes when someone makes it false."""

from re import search

import pytest

from tests.apps.chain.review.moves import deliver_again
from tests.apps.chain.steps.test_choices import SHOP
from tests.apps.chain.steps.working import StepPages, text_of


@pytest.fixture
def pages(pages_at):
    return pages_at(SHOP)


def status_of(pages, slug, name):
    position = [column.source_name for column in pages.map.columns].index(name)
    cell = search(f'id="status-column-{position}" data-live>(.*?)</td>', pages.get(slug).text)[1]
    return search(">([^<]+)<", cell)[1]


def test_a_columns_status_follows_its_decision_its_blockers_and_its_data(team, pages):
    assert (status_of(pages, "columns", "qty"), status_of(pages, "columns", "day")) == ("recommended", "your call")
    pages.choose("columns", "accept_all")
    assert (status_of(pages, "columns", "qty"), status_of(pages, "columns", "day")) == ("✓", "your call")
    pages.choose("columns", "column", "price", silver_type="integer")
    assert status_of(pages, "columns", "price") == "to mend"
    pages.choose("columns", "column", "price", silver_type="text")
    assert status_of(pages, "columns", "price") == "✓"
    deliver_again(team, "sales", SHOP.replace(b"Cake,1", b"Cake,"))
    assert status_of(pages, "columns", "qty") == "recommended"
    history = text_of(pages.client.get("/tables/sales/history/"))
    assert "Columns: price no longer stands" in history
    assert "3 of 5 stand" in history


def test_a_column_waits_for_its_question(team, sales):
    pages = StepPages(team.ana, sales)
    team.edit(sales)
    assert status_of(pages, "personal", "Customer Ref").endswith(" open")
    team.answer_all(sales)
    assert status_of(pages, "personal", "Customer Ref") == "departs from RC4"
    assert "Nothing is in the way" in pages.read("keep")
    pages.choose("keep", "keep_or_drop", columns=["Sale ID"], decision="drop")
    assert "Nothing is in the way" not in pages.read("keep")


def test_the_ledger_passes_nothing_that_it_did_not_try(team, pages):
    def break_rules(source_map):
        source_map.column("price").silver_type = "money"

    assert "Key unique Failed casts 0" in pages.read("keep")
    pages.choose("filters", "filter", column_0="price", test_0="greater_than", values_0="0", reason="All of them.")
    ledger = pages.read("keep")
    assert ("Key no rows to try" in ledger, "Failed casts" in ledger) == (True, False)
    team.edit("sales", break_rules)
    ledger = pages.read("keep")
    assert "cannot run Silver 5" in ledger
    assert "Key unique Columns that cannot run 1" in ledger


def test_a_filter_is_marked_as_needed_only_while_its_rows_block_the_map(pages):
    pages.choose("grain", "key", columns=["id", "item"])
    assert "Drop rows with a blank item the map is blocked while they stay" in pages.read("filters")
    pages.choose("grain", "key", columns=["id"])
    assert "blocked while they stay" not in pages.read("filters")
