from datetime import date, timedelta

import pytest
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import User
from apps.feeds import services
from apps.feeds.lateness import Lateness, next_day
from apps.feeds.tasks import watch
from apps.sources.models import Delivery, Table
from apps.workflow.tasks import announce
from tests.apps.feeds.months import month, period_of
from tests.apps.feeds.watching import listed, page, take_back, told, warnings_of, words
from tests.apps.team import client_of


def days_pass(days):
    Delivery.objects.update(confirmed_at=F("confirmed_at") - timedelta(days))
    watch()


@pytest.fixture
def mails(team, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example.com"
    User.objects.filter(username="ana").update(email="made-up@example.com")

    def sent_by_now():
        announce()
        return [message.body for message in mailoutbox]

    return sent_by_now


@pytest.mark.parametrize(
    ("frequency", "day", "due"),
    [
        ("daily", date(2024, 2, 28), date(2024, 2, 29)),
        ("weekly", date(2024, 12, 30), date(2025, 1, 6)),
        ("monthly", date(2024, 1, 31), date(2024, 2, 29)),
        ("monthly", date(2024, 12, 3), date(2025, 1, 3)),
    ],
)
def test_the_next_day(frequency, day, due):
    assert next_day(frequency, day) == due


def test_the_owner_hears_once_of_late_data_and_it_clears_when_data_comes(team, till, mails):
    client_of(team.ana).post(reverse("feeds:expect", args=[till]), {"frequency": "weekly", "grace_days": 2})
    days_pass(9)
    assert (told(team.ana), mails()) == ([], [])
    days_pass(1)
    watch()
    [warning] = warnings_of(till)
    assert (told(team.ana), warning.startswith("Data is late"), listed(team, till)["late"]) == ([warning], True, True)
    [mail] = mails()
    assert "till: data that is late" in mail
    team.edit(till)
    watch()
    assert mails() == [mail]

    team.deliver(till, month(3))
    assert (told(team.ana), warnings_of(till), listed(team, till)["items"][0]["days_late"]) == ([], [], 3)
    take_back(team, till, 2)
    assert warnings_of(till) == [warning]


def test_a_period_that_is_sent_again_is_not_the_next_delivery(team, till):
    services.expect(till, "weekly", 0, actor=team.ana)
    days_pass(8)
    team.deliver(till, month(2), **period_of(2))
    assert listed(team, till)["late"]
    team.deliver(till, month(3), **period_of(3))
    assert not listed(team, till)["late"]


def test_a_table_that_is_archived_or_not_expected_is_never_late(team, till):
    services.expect(till, "daily", 0, actor=team.ana)
    days_pass(5)
    services.expect(till, "", 0, actor=team.ana)
    assert told(team.ana) == []
    services.expect(till, "daily", 0, actor=team.ana)
    Table.objects.update(archived_at=timezone.now())
    assert not listed(team, till)["late"]


def test_a_finding_is_mailed_once_and_without_its_words(team, till, mails):
    team.deliver(till, month(3, new_type=True))
    [mail] = mails()
    assert f"till: new data that breaks the map or is unusual\nhttp://127.0.0.1:8000/tables/{till}/deliveries/" in mail
    assert "tender" not in mail
    team.deliver(till, month(4))
    assert mails() == [mail]


def test_the_recommendation_would_have_made_no_delivery_late(team, till):
    for number, gap in (3, 7), (4, 10):
        assert Lateness(Table.objects.get(pk=till)).recommended is None
        days_pass(gap)
        team.deliver(till, month(number))
    said = "Weekly, with 3 days of grace. The last 3 days on which data came were 7 to 10 days apart."
    assert said in words(page(team.ana, till))
    assert listed(team, till)["expected"] is None
