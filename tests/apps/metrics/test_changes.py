from pytest_django.asserts import assertContains, assertNotContains

from apps.workflow.models import InboxItem
from seshat_engine.maps.document import RowFilter
from tests.apps.metrics.reading import METRICS, ROWS, settled, table_metrics, total
from tests.apps.team import client_of


def propose(person, version, **changes):
    fields = {key: value for key, value in version.body.model_dump().items() if value}
    fields |= {"name": version.name, "owner": version.owner_id, "seen": version.number, "reason": "Finance asked."}
    return client_of(person).post(f"{version.get_absolute_url()}change/", fields | changes)


def test_a_change_waits_for_its_owner_who_sees_three_complete_months_before_and_after(team, revenue):
    paid_by, url = ROWS[0]["Paid By"], revenue.get_absolute_url()
    paying = {"name": "Paying", "owner": team.ana.pk, "c0-column": "paid_by", "c0-test": "is", "c0-values": paid_by}
    client_of(team.ana).post(f"{METRICS}new-segment/", paying)
    segment = table_metrics().catalog.segments[0].key
    assert propose(team.oli, revenue, segment=segment).status_code == 403
    assertContains(propose(team.ana, revenue, segment=segment, reason=""), "Say why it changes")
    assert propose(team.ana, revenue, segment=segment).url == url
    assertContains(propose(team.max, revenue, name="Takings"), "Someone else has changed it")
    assertNotContains(client_of(team.dee).get(url), "Confirm the change")  # not before the numbers are there

    preview = settled(team.dee, url).context["preview"]
    changes = preview.effects[0].changes
    assert [change.name for change in changes] == ["Apr 2025", "May 2025", "Jun 2025", "Total"]
    assert (changes[-1].before, changes[-1].after) == (total(), total(lambda row: row["Paid By"] == paid_by))
    assert table_metrics().catalog.current[revenue.key].number == 1
    attempts = ((team.ana, preview.fingerprint), (team.dee, "other"), (team.dee, preview.fingerprint))
    assert [client_of(who).post(f"{url}confirm/", {"seen": seen}).status_code for who, seen in attempts] == [
        403,
        409,
        302,
    ]
    page = client_of(team.oli).get(url)
    assert [version.number for version in page.context["versions"]] == [2, 1]
    assert page.context["number"].answer.result.total.value == changes[-1].after


def test_a_measure_lists_what_rests_on_it_and_cannot_change_from_under_it(team, revenue):
    [measure] = table_metrics().catalog.measures
    url = measure.get_absolute_url()
    assertContains(propose(team.ana, measure, retire="on"), "still used by Revenue")
    assertContains(propose(team.ana, measure, column="item"), "is not a number")
    propose(team.max, measure, column="quantity")
    page = settled(team.ana, url)
    assert page.context["dependents"] == [effect.metric for effect in page.context["preview"].effects] == [revenue]
    client_of(team.ana).post(f"{url}confirm/", {"seen": page.context["preview"].fingerprint})
    assert client_of(team.ana).get(url).context["awaited"] == [str(team.dee)]  # the measure is ana's, the metric dee's
    assert [client_of(who).post(f"{url}turn-down/2/").status_code for who in (team.oli, team.dee)] == [403, 302]
    assert table_metrics().catalog.formula(revenue.key).top.column == "total"
    propose(team.max, measure, column="quantity")
    client_of(team.max).post(f"{url}turn-down/3/")
    assert [one.status for one in client_of(team.ana).get(url).context["versions"]] == [
        "withdrawn",
        "declined",
        "confirmed",
    ]
    propose(team.ana, measure, name="Takings")  # the owner's own wording needs nobody
    assert table_metrics().catalog.current[measure.key].name == "Takings"


def test_a_newly_approved_map_shows_its_effect_on_every_metric(team, revenue):
    rule = RowFilter.model_validate(
        {"id": "F9", "reason": "No item.", "drop_when": [{"column": "Item", "is": "blank"}]}
    )
    team.edit("sales", lambda source_map: source_map.row_filters.append(rule))
    assertContains(settled(team.oli, METRICS), f"{total():,}")  # an edit alone moves nothing
    team.approve("sales")
    page = settled(team.oli, f"{METRICS}effect/")
    assertContains(page, f"-{total(lambda row: not row['Item']):,}")


def test_nobody_confirms_their_own_change_so_a_data_owner_does_it_for_an_owner(team, revenue):
    url = revenue.get_absolute_url()
    propose(team.dee, revenue, time_column="")
    page = settled(team.dee, url)
    assertContains(page, f"waits for <bdi>a data owner in place of {team.dee}")
    assertNotContains(page, "Confirm the change")
    assert [InboxItem.objects.of(who).filter(url=url).exists() for who in (team.dee, team.gil)] == [False, True]
    seen = {"seen": page.context["preview"].fingerprint}
    assertContains(client_of(team.dee).post(f"{url}confirm/", seen), "Nobody confirms their own", status_code=403)
    assert [client_of(who).post(f"{url}confirm/", seen).status_code for who in (team.ana, team.gil)] == [403, 302]
    assertContains(client_of(team.oli).get(url), f"confirmed by <bdi>{team.gil}")
