"""Saving a form unchanged changes nothing, and reversing an edit brings back what it took."""

from html import unescape
from re import findall
from urllib.parse import quote

import pytest

from apps.chain.pages.steps import views
from apps.chain.services.maps import replace_map
from apps.workflow.state import state_of
from seshat_engine.maps.chain import STEPS
from tests import samples
from tests.apps.chain.steps.forms_on_page import form_on, forms_on
from tests.apps.chain.steps.working import StepPages, text_of
from tests.apps.saved_steps import once
from tests.apps.team import run_jobs
from tests.golden.exporting import MAPS, SET, TABLES, map_of

# These show no setting, so there is nothing in them to leave unchanged.
BUTTONS = {
    *("accept", "accept_all", "decide", "propose_star", "remove_filter", "remove_rule", "remove_lookup"),
    *("remove_unpivot", "leave_as_columns"),
    *("take_amount", "take_fill", "take_feed_filter", "take_filter", "take_suggestion", "unify"),
}
EMPTY_FORMS = {"columns", "rename_table", "fill", "letter_case"}


def golden_table(team, table):
    team.upload((MAPS / f"{table}.csv").read_bytes(), table)
    replace_map(table, map_of(table).to_plain(), seen_revision=1, actor=team.ana)
    run_jobs()


@pytest.fixture
def golden(team):
    def pages_of(table):
        once(golden_table, team, table)
        return StepPages(team.ana, table)

    return pages_of


def every_form(pages):
    """Each step's forms, with each column and each rule opened in turn. Yields the step and what the form sends."""
    seen = []
    for step in STEPS:
        first = pages.get(step.slug)
        links = findall(r'href="([^"]*[?;](?:column|edit)=[^"#]+)#open"', first.text)
        links = [link for link in dict.fromkeys(map(unescape, links)) if link.startswith(pages.url(step.slug))]
        links = [link for link in links if "%3A" not in link]  # a suggestion's form adds a rule
        if step.slug == "keep" and pages.map.unpivot:
            links.append(f"{pages.url('keep')}?add=unpivot")
        for page in (first, *map(pages.client.get, links)):
            for form in forms_on(page):
                form.pop("csrfmiddlewaretoken", None)
                if "do" in form and form["do"][0] not in BUTTONS | EMPTY_FORMS and form not in seen:
                    seen.append(form)
                    yield step.slug, form


@pytest.mark.lengthy
def test_saving_any_form_unchanged_makes_no_revision(golden):
    saved = set()
    for table in (*TABLES, *SET):
        pages = golden(table)
        before = pages.state.draft.revision.number
        for slug, form in every_form(pages):
            response = pages.client.post(pages.url(slug), form)
            assert pages.state.draft.revision.number == before, form
            if response.status_code == 302:
                saved.add(form["do"][0])
            else:  # a form that waits for ticked columns, a required reason or a choice
                assert "Tick at least one" in text_of(response) or form.get("reason") == [""], text_of(response)
    offered = {form.action for page in views._PAGES.values() for form in page.form_classes}
    assert saved == offered - BUTTONS - EMPTY_FORMS - {"returns"} | {"explain"}  # neither table has a mark of returns


def save(pages, slug, action, query, **changes):
    response = pages.client.post(pages.url(slug), form_on(pages.get(slug, **query), action) | changes)
    assert response.status_code == 302, text_of(response).partition("Not saved.")[2][:300]


@pytest.mark.parametrize(("kind", "name"), [("formula", "net"), ("flag", "is_return"), ("rollup", "department")])
def test_a_derived_column_keeps_its_place_and_its_money_flag(golden, kind, name):
    pages = golden("sales")
    if kind != "formula":
        pages.choose("derive", "place_derived", name, place="dropped")
    before = pages.state.draft
    save(pages, "derive", kind, {"add": kind, "edit": name})
    assert pages.state.draft.revision == before.revision
    save(pages, "derive", kind, {"add": kind, "edit": name}, name="renamed")
    assert pages.map.derived_named("renamed")
    save(pages, "derive", kind, {"add": kind, "edit": "renamed"}, name=name)
    assert settings_of(pages) == settings_of(before)


def test_choosing_the_same_mark_of_returns_again_changes_nothing(pages_at):
    pages = pages_at(samples.web_invoices(600))
    pages.choose("derive", "returns", offer=quote("invoice_ref starts with “C”"))
    pages.choose("derive", "place_derived", "is_return", place="dropped")
    save(pages, "derive", "returns", {})
    assert pages.state.draft.revision.number == 3


def test_changing_a_rule_changes_only_the_rule(golden):
    pages = golden("sales")
    star = pages.map.gold_star
    save(pages, "derive", "formula", {"add": "formula", "edit": "net"}, formula="total - qty")
    save(pages, "derive", "flag", {"add": "flag", "edit": "is_return"}, values_0="X")
    save(pages, "derive", "remap", {"add": "remap", "edit": "Item"}, pairs="Tee -> Green tea")
    assert pages.map.gold_star == star
    assert pages.map.derived_named("net").rule == "Total - Qty"
    assert [(one.old, one.new) for one in pages.map.column("Item").value_map] == [("Tee", "Green tea"), ("?", "")]


def settings_of(holder):
    """The map, less the words that record why."""
    plain = (holder.map if isinstance(holder, StepPages) else holder.source_map).to_plain()
    return plain | {"defaults": None, "columns": [column | {"reason": None} for column in plain["columns"]]}


@pytest.mark.parametrize(
    ("table", "column", "field", "other"),
    [
        ("sales", "Total", "silver_type", "text"),
        ("sales", "Sold On", "silver_type", "text"),
        ("sales", "Member", "silver_type", "text"),
        ("orders", "placed", "silver_type", "text"),
        ("orders", "store", "silver_name", "branch"),
        ("orders", "order_id", "silver_name", "order_no"),
    ],
)
def test_a_column_changed_and_changed_back_is_as_it_was(golden, table, column, field, other):
    pages = golden(table)
    before, [shown] = pages.state.draft, form_on(pages.get("columns", column=column), "column")[field]
    save(pages, "columns", "column", {"column": column}, **{field: other})
    assert settings_of(pages) != settings_of(before)
    pages.choose("filters", "remove_filter", "F1")  # other work in between
    save(pages, "columns", "column", {"column": column}, **{field: shown})
    assert settings_of(pages) | {"row_filters": []} == settings_of(before) | {"row_filters": []}


@pytest.mark.parametrize(
    ("table", "columns"), [("sales", ["Shelf", "Member", "Time", "Line"]), ("orders", ["placed", "store", "country"])]
)
def test_a_column_dropped_and_kept_again_is_as_it_was(golden, table, columns):
    pages = golden(table)
    before = pages.state.draft
    for ticked in (*([one] for one in columns), columns):
        for decision in ("drop", "keep"):
            assert pages.post("keep", "keep_or_drop", columns=ticked, decision=decision).status_code == 302
        assert settings_of(pages) == settings_of(before), ticked


def test_a_measure_that_was_hashed_or_changed_with_others_is_a_measure_again(team, sales):
    pages = StepPages(team.ana, sales)
    before = pages.map
    for silver_type in ("text", before.column("Total").silver_type):
        pages.choose("columns", "columns", columns=["Total"], silver_type=silver_type)
    assert pages.map == before
    for handling in ("hash", "keep"):
        pages.choose("personal", "protect", columns=["Total"], handling=handling)
    assert pages.map.gold_star == before.gold_star


def test_a_place_chosen_meanwhile_or_with_the_type_wins(team, sales):
    pages = StepPages(team.ana, sales)
    for place, when_text, when_a_number in (
        ("degenerate_dim", {}, {"place": "degenerate_dim"}),
        ("dropped", {"place": "dropped"}, {}),
    ):
        pages.choose("columns", "columns", columns=["Total"], place="fact_measure")
        pages.choose("columns", "columns", columns=["Total"], silver_type="text", **when_text)
        pages.choose("columns", "columns", columns=["Total"], silver_type="numeric(12,2)", **when_a_number)
        assert pages.map.column("Total").gold_placement == place


def test_a_column_marked_as_personal_meanwhile_gets_none_of_its_values_back(team, sales):
    pages = StepPages(team.ana, sales)
    pages.choose("derive", "remap", column="Item", pairs="Wren -> Finch")
    pages.choose("personal", "protect", columns=["Item"], handling="drop")
    pages.choose("personal", "protect", columns=["Item"], handling="keep")
    assert "Wren" not in state_of(sales).draft.revision.document
