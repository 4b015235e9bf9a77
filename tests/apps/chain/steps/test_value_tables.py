"""Adding a rule replaces none, and a rollup's table is compared with the rows."""

from html import unescape
from re import findall

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.apps.chain.review.moves import deliver_again
from tests.apps.chain.steps.test_choices import SHOP
from tests.apps.chain.steps.working import text_of

COURSE = {"name": "course", "column": "item", "origin": "The chef."}
IS_TEA = {"column_0": "item", "test_0": "one_of", "values_0": "Tea"}


def comparison(pages, **options):
    [url] = findall(r'hx-get="([^"]*/values/[^"]*)"', pages.get("derive").text)
    return text_of(pages.client.get(unescape(url), **options))


@pytest.mark.parametrize(
    ("action", "fields", "other"),
    [
        ("rollup", COURSE | {"pairs": "Tea -> Drinks"}, {"pairs": "Cake -> Food"}),
        ("flag", IS_TEA | {"name": "is_return"}, {"values_0": "Cake"}),
        ("formula", {"name": "gross", "formula": "qty * price", "silver_type": "numeric(12,2)"}, {"formula": "qty"}),
        ("fill", {"column": "total", "formula": "qty * price"}, {"formula": "price"}),
        ("remap", {"column": "item", "pairs": "Tea -> Chai"}, {"pairs": "Tea -> Green tea"}),
    ],
)
def test_an_addition_never_replaces_a_rule(pages_at, action, fields, other):
    pages = pages_at(SHOP)
    pages.choose("derive", action, **fields)
    before = pages.map
    assert "already" in text_of(pages.post("derive", action, **fields | other)).partition("Not saved.")[2][:100]
    assert pages.map == before


@pytest.mark.parametrize(
    ("table", "listed"),
    [
        ("Item\tCourse\nTea\tDrinks", ["Tea"]),
        ("\nProduct,Course name\nTea,Drinks", ["Tea"]),
        ("Course;Item\nDrinks;Tea", ["Tea"]),
        ("From -> To\nTea -> Drinks", ["Tea"]),
        ("Cake -> Course\nTea -> Drinks", ["Cake", "Tea"]),
        ("Juice -> Drinks\nTea -> Drinks", ["Juice", "Tea"]),
        ("Latte -> Course\nTea -> Course", ["Latte", "Tea"]),
        ("Gift card -> Item\nTea -> Item", ["Gift card", "Tea"]),
        (b"Dish,Kind\nTea,Drinks\n", ["Tea"]),
        (b"Cake,Food\nTea,Drinks\n", ["Cake", "Tea"]),
    ],
)
def test_a_header_is_left_out_and_a_first_value_is_not(pages_at, table, listed):
    pages = pages_at(SHOP)
    given = {"pairs": table} if isinstance(table, str) else {"file": SimpleUploadedFile("menu.csv", table)}
    pages.choose("derive", "rollup", **COURSE, **given)
    assert [line.old for line in pages.map.derived_named("course").value_map] == listed
    assert ("was read as its header" in pages.read("derive")) == (len(listed) == 1)


def test_a_guessed_code_page_is_announced(pages_at):
    pages = pages_at(SHOP)
    table = SimpleUploadedFile("menu.csv", "item,course\nTea,Getränke\n".encode("cp1252"))
    pages.choose("derive", "rollup", **COURSE, file=table)
    assert [line.new for line in pages.map.derived_named("course").value_map] == ["Getränke"]
    assert "was read as cp1252" in pages.read("derive")


def test_a_rollup_lists_what_it_misses_on_each_delivery(team, pages_at):
    pages = pages_at(SHOP)
    pages.choose("derive", "rollup", pairs="tea -> Drinks\nCake -> Food\nJuice -> Drinks", **COURSE)
    beside_the_rule = comparison(pages, headers={"HX-Request": "true"})
    assert beside_the_rule == "2 values not listed: Tea (2), Soup (1) 2 lines match no row: tea , Juice"
    pages.choose("filters", "filter", column_0="item", test_0="one_of", values_0="Soup", reason="Staff meals.")
    assert "1 value not listed Value Rows in silver Tea 2 2 lines match no row tea Juice" in comparison(pages)
    deliver_again(team, "sales", SHOP.replace(b"Tea", b"tea").replace(b"Soup", b"Juice"))
    assert comparison(pages, headers={"HX-Request": "true"}) == "Every line matches a row."


def test_a_remap_lists_its_unused_lines(pages_at):
    pages = pages_at(SHOP)
    pages.choose("derive", "remap", column="item", pairs="Tea -> Chai\nTee -> Chai")
    assert comparison(pages, headers={"HX-Request": "true"}) == "1 line matches no row: Tee"


def test_a_masked_column_is_not_compared(pages_at):
    pages = pages_at(SHOP)
    pages.choose("derive", "rollup", pairs="Tea -> Drinks", **COURSE)
    [url] = findall(r'hx-get="([^"]*/values/[^"]*)"', pages.get("derive").text)
    assert "Soup" in pages.client.get(url).text
    pages.choose("personal", "protect", "item", holds="personal")
    refusal = pages.client.get(url)
    assert (refusal.status_code, "Soup" in refusal.text) == (422, False)
    assert url not in pages.get("derive").text
