"""Undo goes further back each time, and nothing reopens a review unannounced."""

import pytest

from apps.workflow.state import state_of
from tests import samples
from tests.apps.chain.questions.asking import rename
from tests.apps.chain.review.moves import deliver_again
from tests.apps.chain.steps.forms_on_page import form_on, forms_on
from tests.apps.chain.steps.working import StepPages, text_of

HISTORY, APPLY = "/tables/sales/history/", "/tables/sales/reuse/apply/"


@pytest.fixture
def pages(team, sales):
    return StepPages(team.ana, sales)


def press(pages, **button):
    return pages.client.post(f"{HISTORY}undo/", {"revision": pages.state.draft.revision.number, **button})


def name_after(pages, **button):
    assert press(pages, **button).status_code == 302
    return pages.map.column("Item").rename_to


def test_each_undo_goes_further_back_and_redo_comes_forward(team, pages):
    for name in ("one", "two", "three"):
        team.edit("sales", rename("Item", name))
    assert [name_after(pages), name_after(pages)] == ["two", "one"]
    assert "Undo revision 2 Redo revision 3" in text_of(pages.client.get(HISTORY))
    assert name_after(pages, redo="true") == "two"
    team.edit("sales", rename("Item", "four"))
    assert press(pages, redo="true").status_code == 409
    assert [name_after(pages), name_after(pages), name_after(pages)] == ["two", "one", "item"]
    assert press(pages).status_code == 409
    assert "Undo " not in text_of(pages.client.get(HISTORY))


def test_undo_passes_over_a_revision_that_only_followed_the_source(team, pages):
    team.edit("sales", rename("Item", "article"))
    header, *rows = samples.shop_sales(300).csv_bytes().splitlines()
    deliver_again(
        team, "sales", b"\n".join([header + b",Till", *(row + b",%d" % (n % 3) for n, row in enumerate(rows))])
    )
    assert [name_after(pages), name_after(pages, redo="true")] == ["item", "article"]
    assert pages.map.column("Till")


def test_undo_asks_before_it_withdraws_a_submission(team, pages):
    team.edit("sales", rename("Item", "article"))
    team.prepare("sales")
    team.submit("sales")
    asked = press(pages)
    assert "Changing it withdraws the submission." in text_of(asked)
    assert pages.state.rounds.pending
    pages.client.post(APPLY, next(form for form in forms_on(asked) if "proposal" in form))
    assert (pages.state.rounds.pending, pages.map.column("Item").rename_to) == (None, "item")
    assert name_after(pages, redo="true") == "article"


def test_a_preview_made_before_the_submission_asks_again(team, pages):
    team.edit("sales", rename("Item", "article"))
    team.prepare("sales")
    form = next(form for form in forms_on(pages.client.get(f"{HISTORY}1/")) if "proposal" in form)
    team.submit("sales")
    assert "Changing it withdraws the submission." in text_of(pages.client.post(APPLY, form))
    assert pages.state.rounds.pending


@pytest.mark.parametrize(
    ("is_approved", "warning"), [(False, "withdraws the submission"), (True, "needs a new review")]
)
def test_a_step_asks_before_it_reopens_a_review_even_from_a_page_opened_earlier(team, pages, is_approved, warning):
    def is_signed():
        state = state_of("sales")
        return state.is_cleared or bool(state.rounds.pending)

    team.prepare("sales")
    page = pages.get("columns", column="Item")
    assert warning not in text_of(page)
    (team.approve if is_approved else team.submit)("sales")
    assert warning in pages.read("keep")
    assert warning in text_of(pages.client.get(f"/tables/{pages.table_id}/questions/"))
    form = form_on(page, "column")
    assert pages.client.post(pages.url("columns"), form).status_code == 302
    for change in ({"reason": "Checked."}, {"silver_name": "article"}):
        asked = pages.client.post(pages.url("columns"), form | change | {"decide": "true"})
        assert f"{warning}. Change it anyway" in text_of(asked)
        assert (is_signed(), pages.state.draft.revision.number) == (True, 1)
    pages.client.post(pages.url("columns"), form_on(asked, "column"))
    assert (is_signed(), pages.map.column("Item").rename_to) == (False, "article")
