"""How a change to a source column is classed, and what it reaches."""

import pytest

from seshat_engine.changes.authority import NamedPeople
from seshat_engine.changes.contracts import draft_contract
from seshat_engine.changes.differences import (
    RenameRuling,
    between_contracts,
    between_revisions,
    between_snapshots,
)
from seshat_engine.changes.lineage import MetricUse
from seshat_engine.changes.lineage_building import build_lineage
from seshat_engine.changes.reach import reach_of
from seshat_engine.maps import rules
from seshat_engine.maps.document import SourceMap
from seshat_engine.profile.measure import profile_snapshot
from tests.seshat_engine.changes.desk import TODAY
from tests.seshat_engine.metrics.shop import NET, ROWS, Sale, shop_map
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import approved


def blueprint(folder, names=None):
    source_map = SourceMap.from_plain(shop_map())
    for rule in rules.all_rules(source_map):
        rule.rename_inputs(names or {})
    header = [(names or {}).get(name, name) for name in Sale._fields]
    return approved(folder, source_map.to_plain(), header, ROWS[:60]).drafts().blueprint


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return blueprint(tmp_path_factory.mktemp("before"))


def classes(before, after, rulings):
    contracts = (draft_contract(one.profile, one.source_map) for one in (before, after))
    changes = [*between_revisions(before, after, rulings), *between_contracts(*contracts, rulings)]
    return {one.change_class for one in changes}


def test_the_key_a_filter_a_flag_and_a_dimension_may_all_be_renamed(before, tmp_path):
    names = {name: f"{name}_2" for name in ("id", "mode", "order_no", "item", "sold_at")}
    after, rulings = (
        blueprint(tmp_path, names),
        [RenameRuling(old=a, new=b, by="Dee", on=TODAY) for a, b in names.items()],
    )
    assert classes(before, after, rulings) == {"rename"}
    assert classes(before, after, []) >= {"deletion", "additive", "semantic", "key"}


def test_a_renamed_key_is_not_broken_and_a_rename_hides_no_other_change(tmp_path):
    def profile(header, price):
        return profile_snapshot(snapshot_of(tmp_path, header, [(f"S{n}", price.format(n % 7)) for n in range(40)]))

    rulings = [RenameRuling(old=old, new=new, by="Dee", on=TODAY) for old, new in (("id", "no"), ("price", "cost"))]
    before = profile(["id", "price"], "{}.25")
    for price, expected in (("{}.25", {"rename"}), ("{}.2525", {"rename", "type_or_precision"})):
        changes = between_snapshots(before, profile(["no", "cost"], price), rulings)
        assert {one.change_class for one in changes} == expected


def test_a_dropped_column_that_a_filter_tests_reaches_every_figure(before):
    lineage = build_lineage(before, NamedPeople(), metrics=[MetricUse(name="net", formula=NET)])
    assert ["metric.net" in reach_of([f"source.{name}"], before, lineage) for name in ("mode", "buyer")] == [
        True,
        False,
    ]
