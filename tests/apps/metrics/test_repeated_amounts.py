"""An order's amount that is written on each of its lines."""

from decimal import Decimal

from pytest_django.asserts import assertContains, assertNotContains

from apps.dashboards.services.overview import make_overview
from apps.workflow.state import state_of
from seshat_engine.metrics.retail import offers
from tests.apps.dashboards.using import define, downloaded, opened, url
from tests.apps.metrics.reading import METRICS, from_api, settled, table_metrics
from tests.apps.metrics.test_changes import propose
from tests.apps.team import client_of
from tests.seshat_engine.maps.orders import csv_of, order_lines, renamed

LINES = renamed(order_lines(), freight="order_total")
ONCE = sum({line["order_id"]: Decimal(line["order_total"]) for line in LINES}.values())
BOTH_TOTALS = f"adds up to {sum(Decimal(line['order_total']) for line in LINES):,}, but to {ONCE:,} once"


def test_its_sum_is_not_offered_and_warns_where_it_is_defined_confirmed_and_shown(team):
    team.approve(team.upload(csv_of(LINES)))
    data, profile = table_metrics().data, state_of("sales").counts
    summing = data.source_map.model_copy(deep=True)
    summing.gold_star.fact.additive_money_measures = ["order_total"]
    assert [offer.name for offer in offers(summing, data.fields, profile)] == ["Orders"]
    assert offers(summing, data.fields, profile.model_copy(update={"repeated_amounts": []}))[0].name == "Gross sales"

    client = client_of(team.ana)
    assertContains(client.get(f"{METRICS}new-measure/"), "order_total repeats on the rows of each order_id")
    wrong = define(team, "Orders' worth", time_column="order_date", column="order_total")
    for address in (f"{METRICS}new-metric/", f"{METRICS}{wrong}/", METRICS, f"{METRICS}ask/?metric={wrong}"):
        assertContains(settled(team.ana, address), BOTH_TOTALS)
    dashboard = make_overview("sales", actor=team.ana)
    assertContains(opened(team.dee, url("draft", dashboard)), BOTH_TOTALS)
    assert BOTH_TOTALS in downloaded(team.dee, dashboard)[0]["warning"] == from_api(team.dee, wrong)["warning"]

    define(team, "Largest order", time_column="order_date", aggregation="max", column="order_total")
    largest = table_metrics().catalog.measures[-1]
    assertNotContains(client.get(largest.get_absolute_url()), BOTH_TOTALS)
    propose(team.ana, largest, aggregation="average")
    assertContains(settled(team.dee, largest.get_absolute_url()), "As proposed: <bdi>This counts order_total")
