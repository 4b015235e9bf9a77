import pytest

from seshat_engine.changes import render
from seshat_engine.changes.differences import RenameRuling
from seshat_engine.changes.packet import build_packet
from seshat_engine.pilot import DEFECTS, run_pilot
from tests.seshat_engine.changes.desk import CANDIDATE, NOW, TODAY, saying

KINDS = {
    "renamed_field": {"column_removed", "column_added"},
    "precision_change": {"precision_change"},
    "duplicate_event": {"duplicate_key"},
    "late_deletion": {"late_deletion"},
    "missing_edge": {"lineage_gap"},
    "restricted_email": {"privacy_gap"},
    "reconciliation_mismatch": {"reconciliation_unexplained"},
    "cross_join": {"query_blocked"},
}
ALL = set().union(*KINDS.values())


def kinds(facts):
    return {finding.kind for finding in build_packet(facts, NOW).findings}


def test_the_pilot_finds_all_eight_and_asks_for_more_evidence(flawed):
    packet = build_packet(flawed, NOW)
    assert kinds(flawed) >= ALL
    assert (packet.recommendation, packet.terminal_state) == ("insufficient_evidence", "approval_ready")
    assert all(gap.person.endswith("(made up)") for gap in packet.gaps)
    assert "@example.com" not in render.as_json(packet)


@pytest.mark.parametrize("defect", sorted(DEFECTS))
def test_removing_a_defect_removes_its_finding_and_no_other(warehouse, defect):
    assert kinds(run_pilot(warehouse.owner, DEFECTS - {defect})) & ALL == ALL - KINDS[defect]


def test_with_all_mended_the_packet_is_a_candidate(mended):
    packet = build_packet(mended, NOW)
    assert (packet.gaps, packet.recommendation) == ([], CANDIDATE)
    assert all(part.blocks for part in packet.parts)


def test_only_a_person_makes_a_rename(flawed):
    assert "rename" not in {change.change_class for change in flawed.changes}
    ruled = saying(flawed, rulings=[RenameRuling(old="channel", new="sales_channel", by="Omar", on=TODAY)])
    assert kinds(ruled) & {"column_renamed", "column_removed", "column_added"} == {"column_renamed"}
    gone = saying(flawed, rulings=[RenameRuling(old="channel", by="Omar", on=TODAY)])
    assert "column_removed" in kinds(gone)
    assert (len(flawed.undecided), gone.undecided) == (1, [])
    of_another_change = saying(flawed, rulings=[RenameRuling(old="channel", new="outlet", by="Omar", on=TODAY)])
    assert of_another_change.undecided == flawed.undecided


def test_the_cross_join_is_blocked_though_the_top_of_its_plan_is_cheap(flawed):
    plan = flawed.evidence.queries[-1].plan
    assert plan[0].cost < 10
    assert max(node.cost for node in plan) > flawed.all_answers.ceiling.max_cost


def test_the_drafts_are_read_and_planned(flawed):
    drafts = {one.name: one for one in flawed.evidence.queries if one.is_draft}
    assert all(one.plan and one.reading.objects for one in drafts.values())
    assert "bronze.orders.customer_email" in drafts["silver.orders"].reading.sensitive
