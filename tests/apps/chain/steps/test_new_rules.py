"""The forms of the latest row and of the derived columns, and their preview."""

import pytest

from apps.chain.pages.steps.derive_forms import ADDITION_FORMS
from apps.chain.pages.steps.new_column_forms import NewColumnForm
from tests.apps.chain.steps.forms_on_page import form_on
from tests.apps.chain.steps.working import text_of
from tests.golden.exporting import MAPS

TYPED = {
    "split": ({"column": "sku", "separator": "-", "part": "-1", "silver_type": "text"}, "250"),
    "substring": ({"column": "sku", "start": "1", "length": "3", "silver_type": "text"}, "JAM"),
    "json": (
        {"column": "payload", "path": "lines.0.net", "silver_type": "numeric(9,2)", "decimal": ",", "round": "on"},
        "10.50",
    ),
    "concat": ({"part_0": "order_id", "part_1": "sku", "separator": " ", "silver_type": "text"}, "3 OIL"),
    "date_part": ({"column": "sold_day", "part": "month_start"}, "2024-04-01"),
    "days_between": ({"start": "sold_day", "end": "shipped"}, "7"),
    "allocate": ({"amount": "freight", "per_0": "order_id", "silver_type": "numeric(9,2)"}, "3.34"),
    "cases": (
        {"column_0": "op", "test_0": "one_of", "values_0": "I", "column_1": "shipped", "test_1": "blank"}
        | {"then_1": "Open", "otherwise": "Done", "silver_type": "text"},
        "Open",
    ),
}


@pytest.fixture
def pages(pages_at):
    return pages_at((MAPS / "feed.csv").read_bytes())


def test_every_such_form_is_tried_here():
    assert {form.action for form in ADDITION_FORMS if issubclass(form, NewColumnForm)} == TYPED.keys()


@pytest.mark.parametrize("action", TYPED)
def test_a_rule_is_tried_without_saving_then_saved_once_and_shown_again(pages, action):
    fields, value = TYPED[action]
    tried = pages.post("derive", action, query=f"?add={action}", name="made", preview="true", **fields)
    assert f"<ins><bdi>{value}</bdi></ins>" in tried.text
    assert ("Not saved" in text_of(tried), pages.state.draft.revision.number) == (False, 1)

    pages.choose("derive", action, name="made", **fields)
    assert [one for one in pages.state.outcome.blockers if "made" in one.message] == []
    assert "already derives made" in text_of(pages.post("derive", action, name="made", **fields))
    opened = pages.get("derive", add=action, edit="made")
    assert f"<ins><bdi>{value}</bdi></ins>" in opened.text
    assert pages.client.post(pages.url("derive"), form_on(opened, action)).status_code == 302
    assert pages.state.draft.revision.number == 2


def test_a_suggestion_opens_filled_in_and_can_be_saved_under_another_name(pages):
    opened = pages.get("derive", add="concat", edit="moment:sold_time")
    assert "2024-03-14 10:05:00" in text_of(opened)
    assert pages.client.post(pages.url("derive"), form_on(opened, "concat") | {"name": "rung_up"}).status_code == 302
    assert (pages.map.derived_named("rung_up").type, "joined with a space; dates as" in pages.read("derive")) == (
        "timestamp",
        True,
    )


def test_a_rule_that_cannot_run_is_refused_in_the_blockers_words(pages):
    refused = pages.post("derive", "split", name="made", column="sku", separator="-", part="0", silver_type="text")
    assert "its part counts from 1" in text_of(refused)


def test_a_masked_column_is_neither_tried_nor_suggested(team, pages):
    assert "totals_cents" in pages.read("derive")
    team.edit(pages.table_id, lambda draft: setattr(draft.column("payload"), "pii", True))
    assert "totals_cents" not in pages.read("derive")
    tried = pages.post("derive", "json", query="?add=json", name="made", preview="true", **TYPED["json"][0])
    assert "until governance rules" in text_of(tried)
    assert "10.50" not in tried.text


def test_a_tie_is_a_blocker_whose_rows_open_and_a_second_column_settles_it(pages):
    pages.choose("filters", "latest", per_0="order_id", by_0="sold_day", reason="Replaced.")
    assert "5 rows tie for last and differ" in pages.read("filters")
    assert "JAM-RED-100" in text_of(pages.client.get(f"/tables/{pages.table_id}/dry-run/rows/tied-RjE/"))
    pages.choose("filters", "latest", "F1", per_0="order_id", by_0="sold_day", by_1="changed_at", reason="Replaced.")
    assert (pages.state.outcome.silver_rows, "tie for last" in pages.read("filters")) == (4, False)


def test_a_filter_is_tried_before_it_has_a_reason(pages):
    tried = pages.post("filters", "filter", query="?add=filter", column_0="shipped", test_0="blank", preview="true")
    assert ("It drops 3 rows." in text_of(tried), pages.map.row_filters) == (True, [])
