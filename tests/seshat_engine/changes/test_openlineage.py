import pytest

from seshat_engine.changes.authority import NamedPeople
from seshat_engine.changes.lineage import DeclaredEdge
from seshat_engine.changes.lineage_building import build_lineage
from seshat_engine.changes.openlineage import DatasetNames, to_openlineage
from seshat_engine.readers.connection_url import location_of
from tests.seshat_engine.changes.desk import NOW
from tests.seshat_engine.sql.building import approved

SERVER, OURS = "postgres://db.example.com:5432", "seshat-web://sales"
WAREHOUSE = location_of("postgresql://reader:hunter2@db.example.com/shop?sslmode=require")


def graph(case, warehouse, files=(), **options):
    """Each output, with its inputs."""
    blueprint, found = case.drafts(**options).blueprint, {}
    declared = [DeclaredEdge(upstream="source.Amount", downstream="mart.takings.amount")]
    lineage = build_lineage(blueprint, NamedPeople(), declared=declared)
    for event in to_openlineage(lineage, DatasetNames(blueprint, warehouse, files), NOW):
        [output], inputs = event["outputs"], {(one["namespace"], one["name"]) for one in event["inputs"]}
        columns = output["facets"]["columnLineage"]["fields"].values()
        assert {(one["namespace"], one["name"]) for column in columns for one in column["inputFields"]} == inputs
        found[output["namespace"], output["name"]] = inputs
    return found


def test_a_table_in_a_warehouse_is_an_input_under_the_name_that_its_loader_gives_it(tmp_path):
    found = graph(approved(tmp_path, table="raw.Till Sales"), WAREHOUSE)
    source = (SERVER, "shop.raw.Till Sales")
    assert found[SERVER, "shop.silver.sales"] == found[OURS, "mart.takings"] == {source}
    assert found[SERVER, "shop.gold.fct_sales"] == {(SERVER, "shop.silver.sales")}
    assert source not in found


def test_an_upload_goes_from_its_files_to_the_warehouse_where_it_is_deployed(sales):
    found = graph(sales, WAREHOUSE, ["may.csv", "june.csv"])
    assert found[SERVER, "shop.bronze.sales"] == {("file", "uploads/sales/may.csv"), ("file", "uploads/sales/june.csv")}


def test_tables_built_alongside_go_by_the_names_that_they_get(sales):
    silver = sales.drafts(collision="alongside").blueprint.silver.label
    assert silver != "silver.sales"
    assert (SERVER, f"shop.{silver}") in graph(sales, WAREHOUSE, collision="alongside")


def test_tables_with_no_known_warehouse_claim_none(sales):
    assert graph(sales, None)[OURS, "gold.fct_sales"] == {(OURS, "silver.sales")}


@pytest.mark.parametrize(
    ("dsn", "location"),
    [
        ("jdbc:postgresql://a.example.com:6432,b.example.com:5433/shop?user=u", ("a.example.com", "6432", "shop")),
        ("hostaddr=192.0.2.7 user=shop password=hunter2", ("192.0.2.7", "5432", "shop")),
        ("postgresql:///shop", ("localhost", "5432", "shop")),
    ],
)
def test_a_location_takes_the_first_host_and_the_defaults_of_libpq(dsn, location):
    assert location_of(dsn) == location
