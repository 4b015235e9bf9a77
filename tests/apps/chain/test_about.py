from pytest_django.asserts import assertContains, assertNotContains

from apps.builds.models import Checkpoint
from apps.chain.pages.about.description import TableDescription
from apps.dashboards.services.overview import make_overview
from apps.sources.models import Table
from apps.workflow.state import state_of
from tests.apps.builds.deploying import export
from tests.apps.metrics.reading import ROWS, settled
from tests.seshat_engine.dryrun.maps import build_map, keep, measure, term

ABOUT = "/tables/sales/about/"


def test_a_table_is_explained_at_every_stage(team, sales):
    Table.objects.create(id="later", owner=team.ana)
    assertContains(settled(team.oli, "/tables/later/about/"), "has not been profiled yet")
    page = settled(team.oli, ABOUT)
    assertContains(page, "Nobody has approved it")
    assertContains(page, "Nothing here does yet")

    team.approve(sales)
    make_overview(sales, actor=team.ana)
    export(team, sales)
    dimension = state_of(sales).draft.source_map.gold_star.dimensions[0].name.removeprefix("gold.")
    Checkpoint.objects.create(table_id="later", options={"shared": [dimension]}, covers=[], decided_by=team.ana)
    team.edit(sales, lambda source_map: setattr(source_map.meta, "grain", "one row = one guess"))
    page = settled(team.oli, ABOUT)
    for words in (f"{team.ana}</bdi> owns it", "keeps 300 of", "Gross sales", "Overview", f"Looks up {dimension}"):
        assertContains(page, words)
    assertContains(page, ", approved, on")
    assertNotContains(page, "one guess")
    assertNotContains(page, ROWS[0]["Customer Email"])
    columns = {column.name: column for column in page.context["description"].columns}
    assert [columns[name].role for name in ("sale_id", "sale_date")] == ["Identifies the row", "Dates the row"]
    empty = sum(not row["Total"] for row in ROWS)
    assert (columns["total"].role, columns["total"].missing) == ("Money that adds up", f"{empty} empty")


def test_a_formula_is_tagged_as_personal_by_any_of_its_operands():
    vat = {"name": "vat", "type": "numeric(12,2)", "derived_from": "net", "formula": term("multiply", "net", "rate")}
    source_map = build_map([keep("id"), measure("net"), measure("rate")], derived=[vat])
    column = TableDescription(source_map, None, masked=frozenset({"rate"})).columns[-1]
    assert (column.is_personal, column.origin) == (True, "Worked out from “net” and “rate”.")
