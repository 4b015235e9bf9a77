import re

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.chain.services import tables
from apps.sources.models import Delivery, Upload
from tests.apps.feeds.conftest import group_payments
from tests.apps.feeds.months import HEADER, month, period_of
from tests.apps.feeds.watching import listed, page, words
from tests.apps.team import client_of, run_jobs


def main_actions(person, table_id):
    return re.findall(r'class="[^"]*\bmain\b[^"]*"[^>]*>([^<]+)<', page(person, table_id).text)


def test_there_is_one_next_action(team, till):
    assert main_actions(team.ana, till) == ["Upload the next delivery"]
    team.deliver(till, month(3, cents=True))
    assert main_actions(team.ana, till) == ["Take delivery 2 back"]
    assert main_actions(team.dee, till) == ["Accept the finding"]
    team.deliver(till, month(4, new_type=True))
    assert main_actions(team.ana, till) == ["Change the map"]
    team.deliver(till, month(5, header=HEADER.replace("Amount", "Value")))
    assert main_actions(team.ana, till) == ["Declare a rename"]


def test_each_count_opens_that_many_rows_and_personal_values_stay_masked(team):
    def with_buyers(number, **options):
        header, *lines = month(number, **options).splitlines()
        return "\n".join([f"{header},Email", *(f"{line},made.up{at}@example.com" for at, line in enumerate(lines))])

    team.approve(team.upload(with_buyers(1).encode(), "till"))
    team.deliver("till", with_buyers(2, cents=True))
    links = set(re.findall(r'href="([^"]*/deliveries/rows/[^"]*)"', page(team.gil, "till").text))
    assert {link.partition("?")[2].partition("=")[0] for link in links} == {"delivery", "month", "finding"}
    for link in links:
        rows = client_of(team.gil).get(link)
        assert (rows.context["page"].paginator.count, "made.up" in rows.text, "•••" in rows.text) == (84, False, True)
    url = reverse("feeds:rows", args=["till"])
    statuses = [
        client_of(team.gil).get(f"{url}?{one}").status_code for one in ("month=x", "finding=99999", "delivery=9")
    ]
    assert statuses == [422, 404, 410]


def test_a_table_without_data_says_how_to_start(team):
    tables.add_scaffold("later", ["amount"], actor=team.ana)
    assert main_actions(team.ana, "later") == ["Upload the first delivery"]
    assert listed(team, "later")["verdict"] == "no data"


def test_a_page_loads_only_its_own_deliveries(team, till):
    def add(numbers):
        first = Delivery.objects.get(number=1)
        same = {"uploaded_by": team.ana, "confirmed_at": first.confirmed_at, "meant_for_id": till, "mode": "append"}
        made = Delivery.objects.bulk_create(Delivery(number=number, **same) for number in numbers)
        Upload.objects.bulk_create(
            Upload(delivery=one, position=0, name=f"day {one.number}.csv", size=1, locked_key="made up") for one in made
        )
        with CaptureQueriesContext(connection) as queries:
            shown = words(page(team.ana, till))
        return len(queries), shown

    few, _ = add(range(2, 41))
    many, shown = add(range(41, 501))
    assert (many <= few, "1 to 25 of 500" in shown, "day 500.csv" in shown) == (True, True, True)
    assert [one["number"] for one in listed(team, till, limit=2, offset=498)["items"]] == [2, 1]


def test_a_delivery_that_a_period_replaced_keeps_its_own_total_and_says_so(team, till):
    team.deliver(till, month(3))
    own_total = listed(team, till)["items"][0]["total"]
    team.deliver(till, month(3, new_type=True), **period_of(3))
    team.edit(till, group_payments("Voucher"))
    team.approve(till)  # every delivery's total is then taken again
    run_jobs()
    assert listed(team, till)["items"][1]["total"] == own_total != "0.00"
    assert "A later period replaced all of its rows." in page(team.ana, till).text


def test_a_table_without_dates_is_drawn_by_delivery(team):
    def stock(first):
        return "Sku,Amount\n" + "".join(f"S{at},{at % 9 + 1}.50\n" for at in range(first, first + 30))

    team.approve(team.upload(stock(0).encode(), "stock"))
    team.deliver("stock", stock(30))
    assert [bar.rows for bar in page(team.ana, "stock").context["chart"].bars] == [30, 30]
