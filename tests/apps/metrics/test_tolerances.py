from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.models import User
from apps.audit.models import Event
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.metrics.models import Receipt
from apps.metrics.services.definitions import DefinitionDetails, define_metric
from apps.sources import snapshots
from apps.workflow.models import InboxItem
from seshat_engine.metrics import comparison
from tests.apps.metrics.reading import ROWS, deliver, give, label, month, table_metrics, total
from tests.apps.metrics.test_reconciling import reconciled_months
from tests.apps.team import client_of, run_jobs

AWAITING = "awaits a second person"
MONTHS = sorted({row["Sale Date"][:7] for row in ROWS})


def status():
    return table_metrics().reconciliations[0].status


def sheet_with_a_month_out(by):
    lines = "".join(f"{name},{month(name) + (by if name == '2024-03' else 0)}\n" for name in MONTHS)
    return SimpleUploadedFile("close.csv", f"Month,Revenue\n{lines}".encode())


def test_a_month_that_is_far_out_is_not_reconciled_by_a_tolerance_that_is_small_for_the_sheet(team, revenue):
    gap = round(month("2024-03") / 10)
    url = give(team.dee, revenue, sheet=sheet_with_a_month_out(gap), tolerance=str(gap)).url
    assertContains(client_of(team.oli).get(url), "or than 1% of their figure")
    assert (status(), reconciled_months(team, revenue)) == ("not matched", [])
    assertContains(give(team.dee, revenue, figure="100", tolerance="1.01%"), "from 0 to 1%")


def test_a_tolerance_that_is_widened_after_a_gap_needs_a_second_person(team, revenue):
    def accept(person):
        return client_of(person).post(f"{url}accept/").status_code

    figure = str(total() + 2)
    give(team.ana, revenue, figure=figure, tolerance="1")
    give(team.dee, revenue, figure=figure, tolerance="5")
    url = give(team.ana, revenue, figure=figure, tolerance="5").url
    assert (status(), label()) == (AWAITING, "self_consistent")
    assert not Event.objects.filter(action="metric.matched").exists()
    assertContains(client_of(team.dee).get(url), "another person has to accept it")
    assertContains(client_of(team.oli).get(url), "Accept the wider tolerance")
    asked = [InboxItem.objects.of(who).filter(url=url).exists() for who in (team.ana, team.dee, team.oli)]
    assert asked == [False, False, True]
    assert [accept(who) for who in (team.ana, team.dee, team.oli, team.oli)] == [403, 403, 302, 302]
    assert (status(), label(), InboxItem.objects.filter(key__startswith="tolerance").count()) == (
        "matched",
        "reconciled",
        0,
    )
    assertContains(client_of(team.ana).get(revenue.get_absolute_url()), f"accepted by <bdi>{team.oli}")

    give(team.ana, revenue, figure=str(total() + 3), tolerance="5")
    assert status() == "matched"  # that tolerance has been accepted
    give(team.ana, revenue, figure=str(total() + 6), tolerance="6")
    assert status() == AWAITING


def test_the_only_data_owner_can_accept_her_wider_tolerance_once_an_analyst_has_compared(team, revenue):
    User.objects.exclude(pk__in=[team.ana.pk, team.dee.pk]).update(is_active=False)
    figure = str(total() + 2)
    give(team.dee, revenue, figure=figure, tolerance="1")
    for person, reply in (team.dee, 403), (team.ana, 302):
        url = give(person, revenue, figure=figure, tolerance="5").url
        assert client_of(team.dee).post(f"{url}accept/").status_code == reply
    assert status() == "matched"


def test_neither_a_copy_of_the_metric_nor_another_unit_hides_a_widening_but_other_dates_are_none(team, revenue):
    june, april = ({"start": f"2024-{n}-01", "end": f"2024-{n}-30"} for n in ("06", "04"))
    copy = define_metric(
        "sales", table_metrics().catalog.formula(revenue.key), DefinitionDetails("Copy", team.ana), actor=team.ana
    )
    found = []
    for metric, figure, given in (
        (revenue, month("2024-06") + 1, june | {"tolerance": "0.99"}),
        (copy, month("2024-06") + 1, june | {"tolerance": "0.9%"}),
        (revenue, month("2024-04") + 1, april | {"tolerance": "1"}),
        (revenue, month("2024-06"), june | {"tolerance": "1"}),  # no gap is left to cover
    ):
        give(team.ana, metric, figure=str(figure), **given)
        found.append(status())
    assert found == ["not matched", AWAITING, "matched", "matched"]


@pytest.fixture
def as_the_first_release(monkeypatch):
    """Stores a receipt as that did: with no limit for each line, and without saying how close the lines were."""

    def compare(*arguments, **given):
        with monkeypatch.context() as patch:
            patch.setattr(comparison, "WIDEST_PERCENT", 1000)
            patch.setattr(comparison.ReferenceComparison, "closeness", "")
            url = give(*arguments, **given).url
        assert (Receipt.objects.last().is_matched, Receipt.objects.last().closeness) == (True, "")
        return url

    return compare


def test_a_receipt_of_the_first_release_is_held_to_the_same_rule(team, revenue, as_the_first_release):
    as_the_first_release(team.dee, revenue, sheet=sheet_with_a_month_out(Decimal("0.01")), tolerance="5%")
    assert label() == "reconciled"
    url = as_the_first_release(team.dee, revenue, sheet=sheet_with_a_month_out(9 * month("2024-03")), tolerance="9000")
    page = client_of(team.oli).get(url)
    assertContains(page, "out by more than 1% of their figure")
    assertNotContains(page, "within the tolerance")
    assert (status(), label()) == ("not matched", "self_consistent")

    compared_on = table_metrics().data.snapshot
    deliver(team)
    snapshots.expire(compared_on)
    assertContains(client_of(team.oli).get(url), "not known how far each was out")


def test_a_comparison_reads_pending_until_it_has_run_and_stopped_if_it_never_does(team, revenue):
    fields = {"source": "The ledger", "dated": "2025-08-01", "tolerance": "0", "mark": ".", "figure": str(total())}
    url = client_of(team.ana).post(f"{revenue.get_absolute_url()}reconcile/", fields).url
    assert status() == "pending"
    jobs.cancel(Job.objects.get(kind="metric_reconciliation"), actor=team.ana)
    assert (status(), label()) == ("stopped", "self_consistent")
    client_of(team.ana).post(f"{url}repeat/")
    run_jobs()
    assert status() == "matched"
