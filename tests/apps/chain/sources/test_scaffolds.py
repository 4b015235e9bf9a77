import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains

from apps.chain.services import delivering
from apps.sources import deliveries
from apps.sources.models import Table
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from tests.apps.team import client_of, run_jobs


def scaffold(team, columns):
    return client_of(team.ana).post(reverse("sources:scaffold"), {"table_id": "later", "columns": columns})


@pytest.mark.parametrize("typed", ["Sale ID\r\n\r\n Net, EUR ", 'Sale ID, "Net, EUR"', "Sale ID\tNet, EUR"])
def test_names_can_be_listed_or_pasted_as_a_header(team, typed):
    scaffold(team, typed)
    assert list(state_of("later").profile.by_name) == ["Sale ID", "Net, EUR"]


@pytest.mark.parametrize(("typed", "cause"), [("a\nb\na", "more than once: a"), (",,", "at least one column")])
def test_unusable_names_come_back_with_the_cause(team, typed, cause):
    assertContains(scaffold(team, typed), cause)
    assert not Table.objects.exists()


def test_a_scaffold_is_pending_until_it_is_given_data(team):
    ana = client_of(team.ana)
    scaffold(team, "sale_id\ncustomer_email")
    for page in ("", "columns/1/", "dependencies/", "issues/"):
        assertContains(ana.get(f"/tables/later/profile/{page}"), "[PENDING LIVE PROFILE]")
    assertContains(ana.get("/tables/later/profile/rows/"), "no rows yet", status_code=409)
    assertContains(ana.get("/tables/later/source/"), "Connect its data")
    assert ana.post(reverse("sources:schedule", args=["later"]), {"schedule": 24}).status_code == 409

    file = ReceivedFile.of("later.csv", [b"sale_id,customer_email,amount\n1,a@example.org,2.50\n"])
    delivering.confirm("later", deliveries.receive([file], actor=team.ana), actor=team.ana)
    file.close()
    run_jobs()
    assert state_of("later").profile.row_count == 1
    assert [change.message for change in state_of("later").draft.run.drift] == ["amount is new."]
