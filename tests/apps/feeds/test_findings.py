"""How findings are raised, and all that does and does not end them."""

import pytest
from django.db import DatabaseError, transaction
from django.urls import reverse

from apps.audit.models import Event
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.dashboards.services.overview import make_overview
from apps.feeds import services
from apps.feeds.models import FindingAcceptance
from apps.metrics.services.definitions import DefinitionDetails, define_metric
from apps.sources.models import Delivery
from apps.workflow.state import state_of
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from tests.apps.feeds.conftest import group_payments
from tests.apps.feeds.months import HEADER, month, months, period_of
from tests.apps.feeds.watching import (
    BREAKS,
    accept,
    feed_of,
    listed,
    open_kinds,
    page,
    take_back,
    told,
    warnings_of,
    words,
)
from tests.apps.team import client_of, run_jobs


def verdicts(team, table_id):
    return [one["verdict"] for one in reversed(listed(team, table_id)["items"])]


def test_an_ordinary_month_asks_nothing_of_anyone(team, till):
    team.deliver(till, month(3))
    assert (open_kinds(till), warnings_of(till), told(team.ana)) == ([], [], [])
    feed = listed(team, till)
    march = feed["items"][0]
    amounts = sum(float(line.rpartition(",")[2]) for line in month(3).splitlines()[1:])
    assert (feed["verdict"], march["mode"], march["rows"], march["sent_by"]) == ("routine", "append", 84, "ana")
    assert (march["headline"], march["total"]) == ("amount", f"{amounts:.2f}")


def test_a_breaking_month_outlasts_an_ordinary_one_and_ends_when_taken_back(team, till):
    team.deliver(till, month(3, new_type=True))
    team.deliver(till, month(4))
    [finding] = feed_of(till).shown_findings
    assert (finding.found.kind, finding.found.rows, warnings_of(till)) == ("unmapped", 28, [BREAKS])
    assert verdicts(team, till) == ["first", "breaking", "routine"]
    assert told(team.ana) == [f"{BREAKS} {finding}"]
    for name in "table", "review:page", "exports:table":
        assert str(finding) in words(page(team.gil, till, name))
    assert "has open findings" in words(page(team.gil, till, "metrics:list"))
    with pytest.raises(Conflict):
        accept(till, team.dee)

    take_back(team, till, 2)
    assert (open_kinds(till), warnings_of(till), told(team.ana)) == ([], [], [])
    assert "has open findings" not in words(page(team.gil, till, "metrics:list"))
    team.deliver(till, month(5))
    assert open_kinds(till) == []


def test_a_breaking_finding_ends_with_an_approved_map_that_handles_it_and_not_with_a_draft(team, till):
    team.deliver(till, month(3, new_type=True))
    team.edit(till, group_payments("Voucher"))
    assert warnings_of(till) == [BREAKS]
    team.approve(till)
    run_jobs()
    assert (open_kinds(till), warnings_of(till)) == ([], [])
    assert "Ended: handled by a later map." in words(page(team.ana, till))


def test_an_approval_that_handles_nothing_leaves_the_findings_to_be_accepted(team, till):
    team.deliver(till, month(3, new_type=True, cents=True))
    team.deliver(till, month(4))
    team.edit(till, lambda source_map: setattr(source_map.columns[-1], "silver_type", "numeric(14,2)"))
    team.approve(till)
    run_jobs()
    assert [(one.found.kind, one.level) for one in feed_of(till).shown_findings] == [
        ("unmapped", "unusual"),
        ("scale", "unusual"),
    ]
    accept(till, team.dee)
    team.deliver(till, month(5))
    assert open_kinds(till) == []


def test_cents_do_not_become_the_usual(team, till):
    for number in 3, 4, 5, 6:
        team.deliver(till, month(number, cents=True))
    team.deliver(till, month(7))
    assert verdicts(team, till) == ["first", *["unusual"] * 4, "routine"]
    take_back(team, till, 2)
    assert open_kinds(till) == ["scale"] * 3


def test_replacing_all_ends_a_finding_only_if_the_new_file_is_right(team, till):
    team.deliver(till, months(1, 2) + month(3, cents=True, header=""), mode="replace")
    team.deliver(till, months(1, 2) + month(3, cents=True, header="") + month(4, header=""), mode="replace")
    assert open_kinds(till) == ["scale"]
    team.deliver(till, months(1, 2, 3, 4), mode="replace")
    assert open_kinds(till) == []
    take_back(team, till, 4)
    assert open_kinds(till) == ["scale"]


def test_sending_the_period_again_ends_its_finding(team, till):
    team.deliver(till, month(3, cents=True))
    team.deliver(till, month(4))
    team.deliver(till, month(3), **period_of(3))
    assert open_kinds(till) == []
    assert verdicts(team, till) == ["first", "settled", "routine", "routine"]


def test_taking_an_ordinary_delivery_back_needs_no_acceptance_and_ends_no_other_finding(team, till):
    team.deliver(till, month(3))
    team.deliver(till, month(4, cents=True))
    take_back(team, till, 2)
    team.deliver(till, month(5))
    assert open_kinds(till) == ["scale"]


def test_history_that_a_replacement_loses_can_be_let_go(team, till):
    team.deliver(till, month(3), mode="replace")
    assert (open_kinds(till), warnings_of(till)) == (["rows_lost"], [BREAKS])
    [finding] = feed_of(till).shown_findings
    assert "R1-0" in page(team.gil, till, "feeds:rows", finding=finding.pk).text
    accept(till, team.dee, "The old months are archived.")
    assert warnings_of(till) == []


def test_a_second_person_accepts_what_they_saw_with_a_reason_for_good(team, till):
    team.deliver(till, month(3, cents=True))
    assert told(team.dee) == ["New data is unusual. Accept it if it is right."]
    seen = services.seen_mark(feed_of(till).acceptable)
    Delivery.objects.filter(number=2).update(uploaded_by=team.max)
    team.gil.via_token = True
    for person in team.ana, team.ada, team.max, team.gil:
        with pytest.raises(Forbidden):
            accept(till, person)
    with pytest.raises(Invalid):
        accept(till, team.dee, " ")

    team.deliver(till, month(4, cents=True))
    url, dee = reverse("feeds:accept", args=[till]), client_of(team.dee)
    refused = dee.post(url, {"seen": seen, "reason": "A new currency."})
    assert "have changed since" in refused.text
    assert "A new currency." in refused.text
    done = dee.post(url, {"seen": refused.context["seen"], "reason": "A new currency."}, follow=True)
    assert "Accepted by Dee Example" in words(done)
    assert (warnings_of(till), told(team.ana), told(team.dee)) == ([], [], [])
    assert Event.objects.get(action="findings.accepted").details["reason"] == "A new currency."
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        FindingAcceptance.objects.update(reason="Another.")


def test_an_accepted_finding_does_not_come_back_while_an_earlier_one_is_open(team, till):
    team.deliver(till, month(3, new_type=True))
    team.deliver(till, month(4, cents=True))
    accept(till, team.dee)
    team.deliver(till, month(5))
    assert open_kinds(till) == ["unmapped"]


def test_data_that_comes_during_a_review_is_judged_by_the_submitted_map_too(team, till):
    team.edit(till, group_payments("Voucher"))
    team.answer_all(till)
    team.submit(till)
    team.deliver(till, month(3, new_type=True))
    assert warnings_of(till) == [BREAKS]
    assert "breaks this map" not in words(page(team.gil, till, "review:page"))
    team.deliver(till, month(4).replace("Amex", "Cheque"))
    assert state_of(till).rounds.pending
    assert 'breaks this map: "tender" is "UNMAPPED" on 21' in words(page(team.gil, till, "review:page"))


def test_a_declared_rename_is_no_finding_before_or_after_its_map_is_approved(team, till):
    renamed = HEADER.replace("Amount", "Value")
    team.deliver(till, month(3, new_type=True, header=renamed), new_names={"Amount": "Value"})
    assert open_kinds(till) == ["unmapped"]
    team.deliver(till, month(4, cents=True, header=renamed))
    team.edit(till, group_payments("Voucher"))
    team.approve(till)
    run_jobs()
    assert open_kinds(till) == ["scale"]
    assert all(one["total"] for one in listed(team, till)["items"])


def test_a_download_says_that_findings_are_open(team, till):
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="amount"), time_column="sold_on")
    define_metric(till, formula, DefinitionDetails("Takings", team.dee), actor=team.ana)
    dashboard, gil = make_overview(till, actor=team.ana), client_of(team.gil)
    team.deliver(till, month(3, cents=True))
    assert "has open findings" in gil.get(reverse("dashboards:draft", args=[till, dashboard.pk])).text
    run_jobs()
    assert b"has open findings" in gil.get(reverse("dashboards:draft_csv", args=[till, dashboard.pk])).getvalue()


def test_the_draft_judges_while_no_map_is_approved(team):
    team.edit(team.upload(months(1, 2).encode(), "till"), group_payments())
    team.deliver("till", month(3, new_type=True))
    assert warnings_of("till") == ["A newer snapshot breaks the draft map."]
    team.edit("till", group_payments("Voucher"))
    assert warnings_of("till") == []
