from pytest_django.asserts import assertContains, assertNotContains

from apps.workflow.state import state_of
from seshat_engine.maps.document import Condition, Remap, RowFilter
from tests.apps.chain.questions.asking import FLAGGED, RULING, answer, item_of, rename
from tests.apps.team import client_of

HISTORY = "/tables/sales/history/"


def test_undo_is_a_new_revision_on_which_the_earlier_decisions_stand_again(team, sales):
    team.edit(sales)
    before = state_of(sales).draft
    decided = before.decisions
    team.edit(sales, rename("Item", "article"), actor=team.max)
    client = client_of(team.ana)
    assertContains(client.get(HISTORY), "the silver name changes from “item” to “article”")
    assert client_of(team.gil).post(f"{HISTORY}undo/", {"revision": 2}).status_code == 403
    client.post(f"{HISTORY}undo/", {"revision": 2})
    after = state_of(sales).draft
    assert (after.revision.number, after.revision.fingerprint) == (3, before.revision.fingerprint)
    assert after.decisions == decided
    assert client.post(f"{HISTORY}undo/", {"revision": 2}).status_code == 409


def test_going_back_does_not_bring_back_a_ruling_that_governance_changed(team, sales):
    answer(team.oli, RULING)
    answer(team.oli, RULING, option="drop")
    client = client_of(team.ana)
    preview = client.get(f"{HISTORY}1/")
    assertContains(preview, "May Customer Ref be published?")
    client.post("/tables/sales/reuse/apply/", {"proposal": preview.context["signed"]})
    assert state_of(sales).draft.source_map.column("Customer Ref").is_kept
    assert (item_of(RULING).status, state_of(sales).masked) == ("open", FLAGGED)


def test_history_hides_what_old_revisions_name_of_a_column_flagged_since(team, sales):
    def name_values(source_map):
        source_map.column("Item").value_map = [Remap(old="Wren", new="Finch")]
        test = Condition(column="Item", test="one_of", values=["Heron"])
        source_map.row_filters.append(RowFilter(id="F9", drop_when=[test]))

    team.edit(sales, name_values)
    client = client_of(team.dee)
    assertContains(client.get(HISTORY), "Heron")
    team.edit(sales, lambda source_map: setattr(source_map.column("Item"), "pii", True))
    for page in (client.get(HISTORY), client.get(f"{HISTORY}1/")):
        assertContains(page, "hidden value")
        for value in ("Wren", "Finch", "Heron"):
            assertNotContains(page, value)
