"""The desk of a table that looks others up, and of one that is looked up."""

from decimal import Decimal

import pytest
import yaml
from pytest_django.asserts import assertContains

from apps.changes.services import measuring
from apps.metrics.services.definitions import get_or_define_sum
from apps.workflow.state import state_of
from seshat_engine.changes.packet import stale_reasons
from tests.apps.chain.review.moves import deliver_again
from tests.apps.changes.asking import Visitor
from tests.apps.golden_set import approve_golden_set, revise
from tests.apps.team import run_jobs
from tests.golden.exporting import MAPS
from tests.seshat_engine.changes.test_lookups import narrow_rates

pytestmark = pytest.mark.lengthy


@pytest.fixture
def desk_of(team):
    approve_golden_set(team)
    return lambda table: Visitor(team.ana, table)


def test_a_facts_desk_follows_its_lookups(team, desk_of):
    lines = desk_of("lines")
    page = lines.client.get(lines.url("lineage"), {"field": "silver.products.category"})
    assertContains(page, "products, where it can be followed further")
    assert len(yaml.safe_load(lines.see("odcs").text)["schema"][0]["relationships"]) == 2
    assert "seshat-web://purchases" in lines.see("openlineage").text

    lines.fill("totals", window="all rows", measure="dollars", total="280")
    measuring.start_query_review(lines.desk, actor=team.ana)
    run_jobs()
    evidence = lines.desk.facts.evidence
    assert (evidence.reconciled.state, Decimal(evidence.reconciled.controls[0].actual)) == ("matched", 280)
    silver = evidence.queries[0]
    assert {"products", "purchases"} <= {step.relation for step in silver.plan}, silver.problem
    assert {"silver.products", "silver.purchases"} <= set(silver.reading.objects)


def test_a_change_names_the_tables_that_it_has_reopened_and_then_shows_on_their_desks(team, desk_of):
    get_or_define_sum("lines", "dollars", "ordered_on", name="Takings", actor=team.ana)
    revise(team, "rates", narrow_rates)
    rates = desk_of("rates")
    assert state_of("lines").rounds.in_force is None
    reached = [(one.table_id, one.readers) for one in rates.desk.facts.tables_reached]
    assert reached == [("purchases", []), ("lines", ["metric.Takings"])]
    assertContains(rates.client.get(rates.url("lineage"), {"field": "source.rate"}), "metric.Takings")

    team.approve_together("lines")
    [change, _] = desk_of("lines").desk.facts.changes
    assert (change.message.startswith("rates goes from revision"), "metric.Takings" in change.reaches) == (True, True)
    packet = rates.packet
    get_or_define_sum("lines", "dollars", None, name="Ever", actor=team.ana)
    assert "what the change reaches in other tables" in stale_reasons(packet, rates.desk.facts, packet.generated_at)[0]


def test_new_rows_are_tested_against_the_other_tables_latest(team, desk_of):
    def breaches_after(table, more):
        deliver_again(team, table, (MAPS / f"{table}.csv").read_bytes() + more)
        return [one.kind for one in purchases.desk.latest_conformance.breaches if one.kind.startswith("lookup")]

    purchases = desk_of("purchases")
    purchases.edit_contract(owner=purchases.name)
    assert breaches_after("rates", b"GBP,2024-01-01,9\n") == ["lookup_not_unique"]
    assert breaches_after("rates", b"GBP,2024-06-01,9\n") == []
    assert breaches_after("purchases", b"A4,2024-03-10,CHF,1.00\n") == ["lookup_unmatched"]
    assert breaches_after("rates", b"CHF,2024-01-01,1.05\n") == []
    assert purchases.desk.facts.conformance.breaches == []
