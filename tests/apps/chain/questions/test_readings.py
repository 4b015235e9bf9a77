import re

from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services.option_trials import OptionTrials
from apps.jobs.models import Job, Queue
from apps.questions.models import Trial
from apps.workflow.state import state_of
from seshat_engine.maps.steps import derive, grain
from tests import samples
from tests.apps.chain.questions.asking import MEMO, answer, edit, item_of, measured
from tests.apps.chain.steps.working import StepPages
from tests.apps.team import client_of, run_jobs

ROWS = [f"{n},2024-01-{n % 28 + 1:02},wren{n % 7}x,{n % 5}.50" for n in range(1, 41)]
TWICE = "\n".join(["sale_id,sold_on,remark,amount", *ROWS, ROWS[4]]).encode()


def tried(client):
    client.post(f"{MEMO}readings/")
    run_jobs()
    return client.get(MEMO)


def test_each_reading_shows_its_total_and_a_row_that_it_changes(team):
    team.upload(TWICE)
    client = client_of(team.dee)
    assertContains(client.get(MEMO), "pending")
    assert not Job.objects.filter(kind="readings").exists()
    client.post(f"{MEMO}readings/")
    page = tried(client)
    assert Job.objects.get(kind="readings").queue == Queue.LONG
    evidence = OptionTrials(state_of("sales")).evidence[item_of("repeats").question.pk]
    assert evidence.options["drop_duplicates"].changes.first.number == 41
    for expected in ("100.50", "100.00", "-0.50", "1 more row would be dropped", "Row 41"):
        assertContains(page, expected)
    assertNotContains(page, "pending")


def test_rows_are_stored_sealed_and_hidden_once_their_column_is_flagged(team):
    team.upload(TWICE)
    client = client_of(team.dee)
    assertContains(tried(client), "wren")
    assert not any(b"wren" in bytes(trial.sealed) for trial in Trial.objects.all())
    team.edit("sales", lambda source_map: setattr(source_map.column("remark"), "pii", True))
    assertNotContains(client.get(MEMO), "wren")
    page = tried(client)
    assertContains(page, "•••")
    assertNotContains(page, "wren")


def test_a_reading_for_returns_shows_a_row_that_it_marks(team):
    team.upload(samples.web_invoices(400))
    page = tried(client_of(team.dee))
    evidence = OptionTrials(state_of("sales")).evidence[item_of("returns").question.pk]
    effect = evidence.options["flag:1"]
    change = effect.changes.first
    assert effect.changes.altered == effect.returns
    assert [(cell.name, cell.value) for cell in change.then] == [("is_return", "true")]
    assert next(cell.value for cell in evidence.row.cells if cell.name == "invoice_ref").startswith("C")
    assertContains(page, "Mends this")

    answer(team.dee, "returns", option="flag:1")
    run_jobs()
    undone = measured("returns").options["none"].changes.first
    assert (undone.number, undone.now, undone.then) == (change.number, change.then, [])


def test_readings_are_totalled_by_the_measure_that_the_table_is_for(team):
    team.upload()
    client = client_of(team.dee)
    tried(client)
    client.post("/tables/sales/purpose/", {"text": "How many units go out?", "column": "quantity"})
    assertContains(tried(client), "How many units go out?")
    assert {one.current.headline.name for one in OptionTrials(state_of("sales")).evidence.values()} == {"quantity"}


def test_a_question_about_fan_out_shows_a_member_that_has_several_values(team):
    rows = [f"R{n},P{n % 9},{'Renamed' if n == 40 else f'Thing {n % 9}'},{n}.50" for n in range(60)]
    team.upload("\n".join(["Receipt,Product ID,Product Name,Amount", *rows]).encode())
    StepPages(team.ana, "sales").choose("columns", "column", "Product Name", remedy="commonest")
    tried(client_of(team.dee))
    row = OptionTrials(state_of("sales")).evidence[item_of("fan_out:Product ID").question.pk].row
    assert [cell.value for cell in row.cells[:2]] == ["P4", "Renamed"]


def test_a_reading_counts_the_rows_that_get_another_value_through_their_dimension(team, everything):
    changes = measured("fan_out:Product ID").options["latest:Product Name"].changes
    assert (changes.altered, changes.first.now[0].value, changes.first.then[0].value) == (9, "Thing 4", "Renamed")
    page = tried(client_of(team.dee))
    assertContains(page, "the date that reports go by")
    assertContains(page, "<bdi>Total</bdi> would no longer be summed.")


def test_a_reading_says_that_every_row_keeps_its_values_only_while_that_is_so(team, everything):
    def effect():
        page = tried(client_of(team.dee)).text
        return page.partition(f'id="{item_of("fan_out:Product ID").id}-outcome-2"')[2].partition("</span>")[0]

    # One product has nine rows. The two latest name it otherwise, and the map keeps the commonest name.
    assert "9 rows would change." in effect()
    assert re.findall(r"(\d+) rows get another <bdi>Product Name", tried(client_of(team.dee)).text) == ["2"]
    edit(team, lambda *both: derive.remap(*both, "Product Name", {"Renamed": "Thing 4"}))
    assert "Every row keeps its values." in effect()
    assert "another <bdi>Product Name</bdi>" not in tried(client_of(team.dee)).text


def test_a_blocker_that_a_reading_only_shrinks_is_not_called_mended(team):
    team.upload(samples.web_invoices(400))
    edit(team, lambda *both: grain.set_key(*both, ["invoice_ref"]))
    page = tried(client_of(team.dee)).text
    number, drop = (
        page.partition(f'id="{item_of("repeats").id}-outcome-{n}"')[2].partition("</span>")[0] for n in "12"
    )
    assert "Mends this" in number
    assert ("Mends this" in drop, "the key (invoice_ref) repeats" in drop) == (False, True)
