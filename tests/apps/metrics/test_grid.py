import csv
import io
from collections import defaultdict
from decimal import Decimal

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from apps.core.errors import Forbidden
from apps.metrics import pivot
from apps.metrics.addresses import grid_address
from apps.metrics.models import Value
from apps.metrics.services.definitions import DefinitionDetails, define_metric, get_or_define_sum
from apps.sources.columns import record_columns
from apps.workflow.state import state_of
from seshat_engine.errors import InputError
from seshat_engine.metrics import grid as grids
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from tests.apps.metrics.reading import ROWS, deliver, from_api, give, month, settled, table_metrics, total
from tests.apps.team import client_of

BY = ["paid_by", "item"]


def downloaded(person, address):
    reply = settled(person, address.replace("ask/", "ask/grid.csv"))
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


def test_the_api_gives_a_cell_for_each_mix_that_has_rows_and_the_rest_as_before(team, revenue):
    expected = defaultdict(Decimal)
    for row in ROWS:
        expected[f"{row['Sale Date'][:7]}-01", row["Paid By"] or None] += Decimal(row["Total"] or 0)
    reply = from_api(team.dee, revenue.key, by="paid_by")
    assert {(cell["start"], *cell["by"]): Decimal(cell["value"] or 0) for cell in reply.pop("cells")} == expected
    assert reply == from_api(team.dee, revenue.key)
    cells = from_api(team.dee, revenue.key, period="year", by=BY)["cells"]
    assert sum(Decimal(cell["value"] or 0) for cell in cells) == total()
    assert sum(cell["rows"] for cell in cells) == len(ROWS)


def test_the_api_tells_all_others_from_any_value_and_needs_no_time_column(team, approved, monkeypatch):
    monkeypatch.setattr(grids, "MOST_CELLS", 11)
    metric = get_or_define_sum(approved, "total", None, actor=team.ana)
    key = table_metrics().data.source_map.meta.primary_key[0]
    *named, others = from_api(team.dee, metric.key, by=key)["cells"]
    assert (len(named), others["start"], others["by"]) == (10, None, [{"others": len(ROWS) - 10}])
    assert sum(Decimal(cell["value"]) for cell in (*named, others)) == total()


def test_the_api_refuses_a_bad_breakdown_before_it_queues_anything(team, revenue):
    for by in (["nope"], ["total"], ["item", "item"], [*BY, "item"], ["customer_email"], [""], ["\0"]):
        assert client_of(team.dee).get(f"/api/v1/metrics/{revenue.key}/values", {"by": by}).status_code == 422, by
    assert not Value.objects.exists()


def test_lines_and_columns_add_up_whichever_axis_is_on_top_and_on_every_page(team, revenue, monkeypatch):
    def added(cells):
        return sum(cell.value or 0 for cell in cells if cell)

    monkeypatch.setattr(pivot, "_LINES_AT_A_TIME", 7)
    monkeypatch.setattr(pivot, "_ORPHANS", 0)
    address = grid_address(revenue, period="year", by=BY)
    assertContains(settled(team.oli, address), "The cells add up to the totals")
    for top in range(3):
        first = client_of(team.oli).get(f"{address}&top={top}").context["pivot"]
        pages = (
            client_of(team.oli).get(f"{address}&top={top}&page={page}") for page in first.page.paginator.page_range
        )
        sections = [section for page in pages for section in page.context["pivot"].sections]
        lines = [line for section in sections for line in section.lines]
        subtotals = {section.subtotal.heading: section.subtotal for section in sections}.values()
        assert (first.top, first.totals.total.value) == (top, total())
        assert all(added(line.cells) == added([line.total]) for line in (*lines, *subtotals, first.totals))
        for some in (lines, subtotals):
            columns = zip(*(line.cells for line in some), strict=True)
            assert [added(column) for column in columns] == [added([cell]) for cell in first.totals.cells]


def test_a_grid_of_averages_says_that_it_does_not_add_up_and_where_its_totals_end(team, approved):
    average = MetricFormula(top=MeasureTerm(aggregation="average", column="total"), time_column="sale_date")
    metric = define_metric(approved, average, DefinitionDetails("Average", team.dee), actor=team.ana)
    page = settled(team.oli, grid_address(metric, period="month", by=BY))
    assertContains(page, "The average does not add up")
    assertContains(page, "Totals over time end on 30 Jun 2025")
    assertNotContains(page, "cells add up")
    assertContains(settled(team.oli, f"{grid_address(metric, by=BY)}&start=2031-01-01"), "Over 0 rows")


def test_the_download_is_exact_and_its_text_stays_text(team, revenue):
    formula = '=HYPERLINK("x"),<b>'
    deliver(team, lambda row: row | {"Paid By": formula, "Total": "-1.25"} if row == ROWS[0] else row)
    address = grid_address(revenue, period="quarter", by=BY)
    assertContains(settled(team.oli, address), ">=HYPERLINK(&quot;x&quot;),&lt;b&gt;</bdi>")
    lines = downloaded(team.oli, address)
    cells = [line for line in lines if line["line"] == "cell"]
    assert [line["value"] for line in cells if line["paid_by"] == f"'{formula}"] == ["-1.25"]
    expected = total(lambda row: row != ROWS[0]) - Decimal("1.25")
    assert sum(Decimal(line["value"] or 0) for line in cells) == expected
    assert [lines[-1][name] for name in ("line", "quarter", "value")] == ["total", "", str(expected)]
    assert {line["quarter"] for line in cells if line["complete"] == "no"} >= {"2025 Q3"}


def test_a_match_of_a_month_reconciles_its_subtotal_and_none_of_its_cells(team, revenue):
    give(team.ana, revenue, figure=str(month("2024-03")), start="2024-03-01", end="2024-03-31")
    address = grid_address(revenue, period="month", by=BY)
    reconciled = [line for line in downloaded(team.oli, address) if line["label"] == "reconciled"]
    assert [(line["month"], line["paid_by"], line["item"]) for line in reconciled] == [("Mar 2024", "", "")]
    shown = settled(team.oli, address).context["pivot"]
    assert not any(section.subtotal.heading.is_reconciled for section in shown.sections)


def test_a_grid_is_sealed_and_goes_when_either_column_is_flagged(team, revenue):
    paid_by, address = ROWS[0]["Paid By"], grid_address(revenue, period="year", by=["item", "paid_by"])
    assertContains(settled(team.oli, address), f">{paid_by}</bdi>")
    assert not any(paid_by.encode() in bytes(value.sealed_result) for value in Value.objects.all())
    record_columns(state_of("sales").table, ["Paid By"], sensitive=["Paid By"])
    assertNotContains(settled(team.oli, address), paid_by)
    assertNotContains(settled(team.oli, address.replace("ask/", "ask/grid.csv")), paid_by, status_code=422)
    assert "personal data" in from_api(team.oli, revenue.key, period="year", by=["item", "paid_by"])["detail"]


def test_a_sum_is_defined_once_under_a_name_that_is_free(team, revenue):
    assert get_or_define_sum("sales", "total", "sale_date", name="Other", actor=team.oli) == revenue
    with pytest.raises(Forbidden):
        get_or_define_sum("sales", "quantity", "sale_date", actor=team.oli)
    with pytest.raises(InputError, match="not a number"):
        get_or_define_sum("sales", "item", "sale_date", actor=team.ana)
    first, again = (get_or_define_sum("sales", "quantity", "sale_date", name="revenue", actor=team.ana) for _ in "12")
    assert (first.name, again) == ("revenue (2)", first)
    assert get_or_define_sum("sales", "quantity", None, actor=team.ana).name == "Total quantity"
