"""The desk follows a map's lookups: into the tables that it reads, and on to those that read it."""

import pytest
import yaml

from seshat_engine.changes.authority import Release
from seshat_engine.changes.classification import FieldClass
from seshat_engine.changes.conformance import check_snapshot
from seshat_engine.changes.contracts import draft_contract
from seshat_engine.changes.facts import ChangeFacts, StoredEvidence
from seshat_engine.changes.lineage import DashboardUse, MetricUse
from seshat_engine.changes.odcs.reading import from_odcs
from seshat_engine.changes.odcs.relationships import relationships_of
from seshat_engine.changes.odcs.writing import to_odcs
from seshat_engine.changes.openlineage import DatasetNames, to_openlineage
from seshat_engine.changes.packet import build_packet
from seshat_engine.dryrun.joined import JoinedRows
from seshat_engine.maps.document import RowFilter
from seshat_engine.metrics.definitions import MetricFormula
from tests.golden.exporting import rows_of, signed, signed_set
from tests.seshat_engine.changes.desk import NOW
from tests.seshat_engine.exports.parts import CLEARANCE
from tests.seshat_engine.exports.test_lookups import shout_categories, shout_names, without_lookups
from tests.seshat_engine.sources import snapshot_of

READERS = {
    "metrics": [MetricUse(name=name, formula=MetricFormula.sum_of(name, None)) for name in ("dollars", "amount")],
    "dashboards": [DashboardUse(name="shelves", metrics=["amount"], breakdowns=["category"])],
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return signed_set(tmp_path_factory.mktemp("shop"))


def facts_of(case, before=None, **more):
    parts = {
        "previous": before and Release(before.sealed, CLEARANCE),
        "evidence": StoredEvidence(**READERS if case.source_map.meta.table_id == "lines" else {}),
        "looked_up": case.related().looked_up,
        "looked_up_before": before.related().looked_up if before else {},
    }
    return ChangeFacts(Release(case.sealed, CLEARANCE), **parts | more)


def feeding(lineage, field):
    return {edge.upstream: edge.transform for edge in lineage.edges if edge.downstream == field}


def readers(change):
    return [name for name in change.reaches if name.startswith(("metric.", "dashboard."))]


def narrow_rates(source_map):
    source_map.column("rate").silver_type = "numeric(7,4)"


def test_a_taken_column_comes_from_the_other_tables_silver(shop):
    facts = facts_of(shop["lines"])
    assert feeding(facts.lineage, "silver.lines.category") == {
        "silver.products.category": "taken",
        "silver.products.product_id": "matched on",
        "bronze.lines.product_code": "matched on",
    }
    assert feeding(facts.lineage, "silver.lines.dollars")["silver.purchases.rate"] == "derived"
    assert feeding(facts.lineage, "gold.dim_product.category") == {"silver.products.category": "copied"}
    theirs = shop["products"].related().lineage.by_id["silver.products.category"]
    assert facts.lineage.by_id[theirs.id].checksum == theirs.checksum
    assert not {one.kind for one in build_packet(facts, NOW).gaps} & {"lineage_gap", "orphan_field", "stale_edge"}


def test_a_checksum_moves_with_a_rule_two_tables_away(shop, tmp_path):
    tables = shop | {"rates": signed("rates", tmp_path, change=narrow_rates)}
    tables["purchases"] = signed("purchases", tmp_path, tables)
    before, after = (one.related().lineage.by_id for one in (shop["lines"], signed("lines", tmp_path, tables)))
    moved = {name for name, node in before.items() if node.layer == "silver" and node != after[name]}
    assert moved == {"silver.lines.rate", "silver.lines.dollars"}


def test_openlineage_has_the_join_and_leaves_a_shared_dimension_to_its_owner(shop):
    facts = facts_of(shop["lines"])
    events = {
        one["job"]["name"]: one for one in to_openlineage(facts.lineage, DatasetNames(facts.blueprint, None), NOW)
    }
    assert "gold.dim_product" not in events
    fields = events["silver.lines"]["outputs"][0]["facets"]["columnLineage"]["fields"]["category"]["inputFields"]
    steps = {(one["namespace"], one["field"]): one["transformations"][0] for one in fields}
    assert {name: (step["type"], step["subtype"]) for name, step in steps.items()} == {
        ("seshat-web://products", "category"): ("DIRECT", "IDENTITY"),
        ("seshat-web://products", "product_id"): ("INDIRECT", "JOIN"),
        ("seshat-web://lines", "product_code"): ("INDIRECT", "JOIN"),
    }


@pytest.mark.parametrize(("field", "is_carried"), [("Category", True), ("Code", False)])
def test_a_class_travels_with_a_taken_value_and_not_with_the_key(shop, field, is_carried):
    products = shop["products"].related(classes=[FieldClass(field=field, data_class="restricted")])
    facts = facts_of(shop["lines"], looked_up=shop["lines"].related().looked_up | {"products": products})
    assert (("silver.lines", "category") in facts.sensitive) is is_carried
    leaks = [one.subject for one in build_packet(facts, NOW).gaps if one.kind == "privacy_gap"]
    assert leaks == (["silver.products.category"] if is_carried else [])
    assert facts.inputs != facts_of(shop["lines"]).inputs


def test_a_lookup_that_is_added_or_removed_has_its_class(shop, tmp_path):
    plain = signed("purchases", tmp_path, change=without_lookups)
    added, removed = facts_of(shop["purchases"], plain).changes, facts_of(plain, shop["purchases"]).changes
    assert [(one.kind, one.change_class) for one in added] == [
        ("match_required", "restrictive"),
        ("field_added", "additive"),
    ]
    assert [one.kind for one in removed] == ["lookup_removed", "field_removed"]
    assert added[0].reaches == ["silver.purchases.rate"]


def test_a_changed_lookup_reaches_what_it_can_move(shop, tmp_path):
    def changes(change):
        return facts_of(signed("lines", tmp_path, shop, change=change), shop["lines"]).changes

    def drop_unknown_products(source_map):
        source_map.lookups[1].unmatched = "drop"

    def another_id(source_map):
        source_map.lookups[1].id = source_map.derived_named("category").lookup = "item"
        source_map.gold_star.dimensions[0].lookup = "item"

    dropping, backfill = changes(drop_unknown_products)
    assert (dropping.change_class, backfill.kind) == ("restrictive", "backfill")
    assert readers(dropping) == ["metric.dollars", "metric.amount", "dashboard.shelves"]
    assert changes(another_id) == []

    def first_rate_only(source_map):
        source_map.lookups[0].as_of, source_map.lookups[0].unmatched = None, "keep"
        source_map.lookups[0].match["ordered_on"] = "valid_from"

    found = facts_of(signed("purchases", tmp_path, shop, change=first_rate_only), shop["purchases"]).changes
    assert [one.change_class for one in found[:2]] == ["key", "semantic"]


def test_other_rules_in_a_pinned_table_are_a_change_here_and_unrelated_ones_are_not(shop, tmp_path):
    def changes(table, change):
        tables = shop | {table: signed(table, tmp_path, change=change, revision=4)}
        tables["purchases"] = signed("purchases", tmp_path, tables)
        return facts_of(signed("lines", tmp_path, tables), shop["lines"]).changes

    assert changes("products", shout_names) == []
    categories, _ = changes("products", shout_categories)
    assert categories.message.startswith("products goes from revision 3 to 4")
    assert (categories.change_class, readers(categories)) == ("semantic", ["dashboard.shelves"])
    assert readers(changes("rates", narrow_rates)[0]) == ["metric.dollars"]


def test_a_change_to_a_looked_up_table_names_what_it_reaches_downstream(shop, tmp_path):
    def reached(table, change, **details):
        dependents = [shop["purchases"].related(), shop["lines"].related(**READERS, **details)]
        facts = facts_of(signed(table, tmp_path, shop, change=change), shop[table], dependents=dependents)
        own = facts.reached_from(facts.changes[0].fields)
        return {one.title: one.readers for one in own}, build_packet(facts, NOW).model_dump_json()

    def drop_pounds(source_map):
        test = {"column": "currency", "is": "equals", "value": "GBP"}
        source_map.row_filters = [RowFilter.model_validate({"id": "F1", "drop_when": [test]})]

    assert reached("rates", narrow_rates)[0] == {"purchases": [], "lines": ["metric.dollars"]}
    assert reached("products", shout_names)[0] == {}
    assert reached("purchases", drop_pounds)[0] == {"lines": ["metric.dollars", "metric.amount", "dashboard.shelves"]}
    found, packet = reached("products", shout_categories)
    assert (found, "dashboard.shelves" in packet) == ({"lines": ["dashboard.shelves"]}, True)
    found, packet = reached("products", shout_categories, is_limited=True)
    assert (list(found), "shelves" in packet) == (["A table that is limited to named people"], False)


def contract_of(case):
    return draft_contract(case.drafts().blueprint.profile, case.source_map)


def test_new_rows_that_a_lookup_would_stop_on_are_a_breach(shop, tmp_path):
    def breaches(table, *more):
        case, (header, rows) = shop[table], rows_of(table)
        latest = JoinedRows(snapshot_of(tmp_path, header, [*rows, *more]), case.snapshot.tables)
        return [one.kind for one in check_snapshot(contract_of(case), latest, case.source_map, NOW).breaches]

    assert breaches("purchases") == breaches("lines", ("A9", "1", "P9", "1.00")) == []
    assert breaches("purchases", ("A4", "2024-03-10", "CHF", "1.00")) == ["lookup_unmatched"]


def test_a_contracts_relationships_lead_to_fields_in_the_other_contracts(shop):
    def document(table):
        found = relationships_of(shop[table].source_map, {name: one.source_map for name, one in shop.items()})
        text = to_odcs(contract_of(shop[table]), found, is_looked_up=True)
        assert from_odcs(text, table)[0] == contract_of(shop[table])
        return yaml.safe_load(text)["schema"][0]

    def field_at(reference):
        file, _, path = reference.rpartition("#/")
        _, table, _, field = path.split("/")
        assert (file in ("", f"../{table}/contract.odcs.yaml"), document(table)["id"]) == (True, table)
        return next(f"{table}.{one['name']}" for one in document(table)["properties"] if one["id"] == field)

    assert [(field_at(one["from"]), field_at(one["to"])) for one in document("lines")["relationships"]] == [
        ("lines.order_id", "purchases.order_id"),
        ("lines.Product code", "products.Code"),
    ]
    assert "relationships" not in document("purchases")  # a rate as of a day is no foreign key
