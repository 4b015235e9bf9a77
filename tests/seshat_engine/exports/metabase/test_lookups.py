"""The Metabase files of tables that look each other up."""

import pytest

from seshat_engine.exports.metabase import metabase_files
from seshat_engine.exports.metabase.dashboards import DashboardCard, MetabaseDashboard
from seshat_engine.exports.metabase.definitions import MetabaseDefinition
from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.definitions import Measure, Metric, Segment
from seshat_engine.metrics.fields import LookedUpMap
from tests.seshat_engine.exports.metabase.running import run_transforms, total_of, validate
from tests.seshat_engine.exports.metabase.shop import read
from tests.seshat_engine.exports.parts import write
from tests.seshat_engine.metrics.joined import ROWS, joined_maps
from tests.seshat_engine.metrics.shop import clause
from tests.seshat_engine.sql.stores import approved_stores

MAPS = {
    table: plain | {"defaults": {"deviations": [{"id": "RC4", "reason": "The numbers stand for companies."}]}}
    for table, plain in joined_maps(pii=True, pii_class="pseudonymous", deviation_ref="RC4").items()
}
BODIES = {
    "no country": Segment(where=[clause("country", "unknown")]),
    "no product": Segment(where=[clause("sku", "unknown")]),
    "one buyer": Segment(where=[clause("customer_no", "is", "C1")]),
    "amount": Measure(aggregation="sum", column="amount"),
    "freight": Measure(aggregation="sum", column="freight"),
    "Sales": Metric(measure="amount", time_column="sold_on"),
    "To nowhere": Metric(measure="amount", segment="no country", time_column="sold_on"),
    "Of nothing": Metric(measure="amount", segment="no product", time_column="sold_on"),
    "To one buyer": Metric(measure="amount", segment="one buyer"),
    "Freight on each line": Metric(measure="freight"),
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return approved_stores(tmp_path_factory.mktemp("joined"), MAPS, **ROWS)


@pytest.fixture(scope="module")
def files(tables):
    defined = [MetabaseDefinition(key=name, name=name, body=body) for name, body in BODIES.items()]
    cards = [DashboardCard(key=by, title=by, kind="breakdown", metric="Sales", by=by) for by in ("country", "item")]
    own = {"defined": defined, "published": [MetabaseDashboard(key="board", name="Overview", panels=cards)]}
    maps = {table: LookedUpMap(SourceMap.from_plain(plain)) for table, plain in MAPS.items()}
    found = {}
    for table, case in tables.items():
        found |= metabase_files(case.drafts().blueprint, "dw", looked_up=maps, **own if table == "lines" else {})
    return found


def test_the_transforms_build_the_joined_star_and_its_metrics_have_their_values(tables, files, database):
    built = [one.label for case in tables.values() for one in database.deploy(case).blueprint.targets]
    migrated = [database.sql(f"SELECT * FROM {table} ORDER BY 1") for table in built]
    database.sql("DROP SCHEMA silver, gold CASCADE")
    run_transforms(database, read(files, "Transform")[::-1])
    assert [database.sql(f"SELECT * FROM {table} ORDER BY 1") for table in built] == migrated
    by_id = {one["entity_id"]: one for one in read(files)}
    totals = {one["name"]: total_of(database, one, by_id) for one in by_id.values() if one.get("type") == "metric"}
    assert totals == {"Sales": 1135, "To nowhere": 1005, "Of nothing": 5}
    assert len(read(files, "Dashboard")[0]["dashcards"]) == 2
    assert "customer_no" not in database.types_of("gold.rpt_lines")


def test_two_facts_never_replace_each_others_calendar(tmp_path, database):
    stores, transforms = approved_stores(tmp_path), []
    for case in stores.values():
        database.land(case)
        files = metabase_files(case.drafts().blueprint, "dw", built_by_others=["gold.dim_date"])
        transforms += read(files, "Transform")
    assert len({one["name"] for one in transforms}) == len(transforms)
    run_transforms(database, transforms)
    for fact, rows in (("lines", 4), ("returns", 1)):
        assert database.sql(f"SELECT count(*) FROM gold.fct_{fact} JOIN gold.dim_date_{fact} USING (date_sk)") == [
            (rows,)
        ]


@pytest.mark.lengthy
def test_metabases_validator_accepts_a_joined_star(files, tmp_path):
    write(tmp_path, files)
    done = validate(tmp_path)
    assert (done.returncode, f"{len(files)} passed" in done.stdout) == (0, True), done.stdout + done.stderr
