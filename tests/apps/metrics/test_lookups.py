"""Metrics and dashboards of a table that looks others up, as those tables change."""

from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import escape
from pytest_django.asserts import assertContains, assertNotContains

from apps.core.errors import Gone
from apps.dashboards.services.overview import make_overview
from apps.metrics.addresses import grid_address
from apps.metrics.models import Reconciliation
from apps.metrics.reconciliations import data_of
from apps.metrics.table_metrics import metrics_of, snapshots_standing_in
from apps.sources.columns import record_columns
from apps.sources.models import looked_up_data_destroyed
from apps.workflow.state import state_of
from tests.apps.dashboards.using import downloaded
from tests.apps.metrics.joined import give_rows, joined_sales, sign
from tests.apps.metrics.reading import from_api, give, settled
from tests.apps.team import client_of
from tests.seshat_engine.metrics.joined import ROWS, joined_maps

pytestmark = pytest.mark.lengthy

MOVED = [("C1", "Fiji"), *ROWS["customers"][1:]]


def by_country(team, metric):
    cells = from_api(team.dee, metric.key, period="year", by="country")["cells"]
    return {cell["by"][0]: Decimal(cell["value"]) for cell in cells}


def receipt():
    return metrics_of(state_of("lines")).reconciliations[0]


def test_taken_columns_date_filter_and_break_down_a_metric_and_its_dashboard(team):
    sales = joined_sales(team)
    assert by_country(team, sales) == {"Peru": 30, "Chad": 100, None: 1005}
    address = f"{grid_address(sales, period='month', by=['item', 'country'])}&column=country&test=known"
    page = settled(team.oli, address)
    assert page.context["pivot"].totals.total.value == 130
    assertContains(page, "looking up customers, orders and products as of")

    body = {"name": "Freight", "aggregation": "sum", "column": "freight"}
    refused = client_of(team.ana).post("/api/v1/tables/lines/metrics", body, content_type="application/json")
    assertContains(refused, "Spread it", status_code=422)

    client_of(team.dee).post("/tables/lines/purpose/", {"text": "What did we sell?", "metric": sales.key})
    assertContains(settled(team.dee, "/tables/lines/"), "1,135.00")
    lines = downloaded(team.dee, make_overview("lines", actor=team.ana))
    parts = {(line["card"], line["part"]): line["value"] for line in lines if " by " in line["card"]}
    assert (parts["Sales by item", "Tea"], parts["Sales by country", "Chad"]) == ("110.00", "100.00")


def test_newer_data_of_a_looked_up_table_moves_the_numbers_and_makes_a_receipt_stale(team):
    sales, sheet = joined_sales(team), b"Country,Sales\nPeru,30\nChad,100\n,1005\n"
    give(team.ana, sales, sheet=SimpleUploadedFile("close.csv", sheet))
    before = from_api(team.dee, sales.key)
    assert (receipt().status, before["label"], by_country(team, sales)["Peru"]) == ("matched", "reconciled", 30)

    give_rows(team, "customers", MOVED)
    after = from_api(team.dee, sales.key)
    assert by_country(team, sales) == {"Fiji": 30, "Chad": 100, None: 1005}
    assert (receipt().stale_reasons, after["label"]) == (["The data of customers has changed."], "self_consistent")
    assert {table for table, one in after["looked_up"].items() if one != before["looked_up"][table]} == {"customers"}
    assertContains(client_of(team.oli).get(receipt().record.get_absolute_url()), "Peru")


def test_next_months_lines_wait_for_next_months_orders(team):
    sales = joined_sales(team, "block")
    give_rows(team, "customers", MOVED)
    give_rows(team, "lines", [*ROWS["lines"][:-1], ("g", "5", "P1", "40.00")])
    waiting = from_api(team.dee, sales.key)
    assert (waiting["total"], "finds no row of orders for 1 row" in waiting["warning"]) == ("1135.00", True)
    assert "Fiji" in by_country(team, sales)
    assert state_of("customers").draft.run.snapshot_id in snapshots_standing_in()

    give_rows(team, "orders", [*ROWS["orders"], ("5", "2024-03-05", "C2", "1.00", "1")])
    complete = from_api(team.dee, sales.key)
    assert (complete["total"], complete["last_day"], complete["warning"]) == ("1175.00", "2024-03-05", "")

    give_rows(team, "orders", [*ROWS["orders"], ("5", "soon", "C2", "1.00", "1")])
    broken = from_api(team.dee, sales.key)
    assert (broken["total"], "In orders:" in broken["warning"]) == ("1175.00", True)


def test_an_approval_of_a_looked_up_table_stops_the_numbers_only_if_it_changes_what_is_taken(team):
    sales, maps = joined_sales(team), joined_maps()
    give(team.ana, sales, figure="1135")
    maps["orders"]["columns"][-1]["silver_type"] = "bigint"
    sign(team, "orders", maps["orders"])
    assert from_api(team.dee, sales.key)["label"] == "reconciled"

    maps["orders"]["row_filters"] = [
        {"id": "F1", "reason": "A test.", "drop_when": [{"column": "order_no", "is": "one_of", "values": ["4"]}]}
    ]
    sign(team, "orders", maps["orders"])
    assert "no approval in force" in from_api(team.dee, sales.key)["detail"]
    team.approve("lines")
    assert (from_api(team.dee, sales.key)["total"], receipt().status) == ("135.00", "stale")
    (effect,) = settled(team.dee, "/tables/lines/metrics/effect/").context["preview"].effects
    assert (effect.changes[-1].before, effect.changes[-1].after) == (1135, 135)


def test_flagging_a_column_there_hides_what_was_computed_here(team):
    sales = joined_sales(team)
    give(team.ana, sales, sheet=SimpleUploadedFile("close.csv", b"Country,Sales\nPeru,31\n"))
    addresses = grid_address(sales, period="month", by=["country"]), receipt().record.get_absolute_url()
    for address in addresses:
        assertContains(settled(team.oli, address), "Peru")
    record_columns(state_of("customers").table, ["country"], sensitive=["country"])
    for address in addresses:
        assertNotContains(settled(team.oli, address), "Peru")
    reply = from_api(team.dee, sales.key)
    assert (reply["total"], reply["label"]) == ("1135.00", "draft")


def test_destroying_a_looked_up_table_makes_what_quotes_it_unreadable(team, destroy):
    sales = joined_sales(team)
    give(team.ana, sales, sheet=SimpleUploadedFile("close.csv", b"Country,Sales\nPeru,31\n"))
    address, record = grid_address(sales, period="month", by=["country"]), Reconciliation.objects.get()
    assertContains(settled(team.oli, address), "Peru")
    destroy("customers")

    assertContains(settled(team.oli, address), escape(looked_up_data_destroyed("customers")))
    for page in (address, record.get_absolute_url(), "/tables/lines/metrics/", "/tables/lines/"):
        assertNotContains(settled(team.oli, page), "Peru")
    with pytest.raises(Gone):
        data_of(record, frozenset()).unseal(record.sealed_reference)
    give_rows(team, "customers", MOVED)
    assert by_country(team, sales)["Fiji"] == 30
