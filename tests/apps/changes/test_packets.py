import json
from datetime import timedelta
from functools import partial

import pytest
from django.db import DatabaseError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.audit.models import Event
from apps.builds.services import rehearsals
from apps.chain.services import review, tables
from apps.changes.models import IssuedPacket, Statement
from apps.changes.topics import TOPICS
from apps.dashboards.layout import Card, Layout
from apps.dashboards.services import dashboards
from apps.metrics.models import Reconciliation, Value
from apps.metrics.services import editing, values
from apps.metrics.services.definitions import DefinitionDetails, define_metric
from apps.metrics.table_metrics import metrics_of
from apps.sources import destruction
from apps.workflow.state import state_of
from seshat_engine.changes.packet import Packet
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from tests.apps.changes.asking import done
from tests.apps.metrics.reading import give
from tests.apps.team import run_jobs

PLANTED = {
    "column_removed",
    "duplicate_key",
    "late_deletion",
    "lineage_gap",
    "privacy_gap",
    "reconciliation_unexplained",
    "query_blocked",
}


@pytest.mark.lengthy
def test_the_pilot_s_gaps_are_closed_by_their_forms_until_it_is_an_approved_candidate(pilot):
    ana, oli, dee = pilot
    packet = ana.packet
    assert (packet.recommendation, len(packet.parts)) == ("insufficient_evidence", 20)
    assert {gap.kind for gap in packet.gaps} - {"quality_failed"} == PLANTED
    assert {"precision_change", "column_added"} <= {finding.kind for finding in packet.findings}
    assert ana.desk.contract.version == "1.2"
    assert "made.up." not in packet.model_dump_json()
    early = done(ana.post("issue")).url
    assert "can only be returned" in dee.client.post(early, {"verdict": "approved"}).text

    dee.fill("rulings", old="channel", new="sales_channel")
    ana.fill(
        "edges", upstream="gold.fct_orders.amount", downstream="mart.finance.net_sales", transform="Sum", owner="F"
    )
    oli.fill("classes", field=["customer_email"], export="masked_only")
    ana.fill("pasted", "Orders by segment", sql="SELECT sum(amount) FROM gold.fct_orders")
    dee.edit_contract(duplicates="exact_copies", deletions="any_time")
    assert ana.desk.contract.version == "1.3"
    done(oli.sign_contract())
    done(
        ana.post("signatures", does="explain", text="Never sent.", seen=ana.see("signatures").context["seen_of_totals"])
    )
    seen = dee.see("signatures").context["seen_of_totals"]
    assert ana.post("signatures", does="accept", seen=seen).status_code == 403
    done(dee.post("signatures", does="accept", seen=seen))
    assert ana.packet.gaps == []
    assert "This packet is stale" in dee.client.post(early, {"verdict": "approved"}).text
    done(dee.client.post(early, {"verdict": "returned", "comment": "Old."}))
    assert ana.inbox == [f"{dee.name} returned the packet for revision 4: Old."]

    own = done(dee.post("issue")).url
    assert "You issued this packet" in dee.client.post(own, {"verdict": "approved"}).text
    url = done(ana.post("issue")).url
    assert (ana.inbox, dee.inbox) == ([], ["Ana Example asks for your review of the packet for revision 4."])
    assert oli.client.post(url, {"verdict": "approved"}).status_code == 403
    done(dee.client.post(url, {"verdict": "approved", "comment": "Read."}))
    assert dee.inbox == []
    metrics_of(state_of("orders")).numbers(fetch=partial(values.ask, wait_seconds=0))  # as its page does
    run_jobs()
    assert ana.client.get(url).context["stale"] == []
    assert "has its review" in dee.client.post(url, {"verdict": "returned", "comment": "No."}).text
    number = IssuedPacket.objects.last().pk
    issued = Packet.model_validate_json(ana.see("json", number).content)
    assert (issued.recommendation, issued.hash) == ("candidate_for_authorized_change_review", issued.content_hash)
    assert "Review: approved by Dee Example" in ana.see("markdown", number).text
    assert Event.objects.filter(action="packet.approved", actor="dee").count() == 1
    lineage = ana.client.get(ana.url("lineage"), {"field": "mart.finance.net_sales"})
    assert {edge.origin for edge in lineage.context["edges"]} == {"derived", "declared"}
    assert "source.segment" not in lineage.text
    assert "mart.finance" in json.dumps(ana.see("openlineage").json())


def test_an_edge_to_a_reader_cites_what_ran_and_the_reader_s_version(team, people):
    ana = people[0]
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="total"), time_column="sale_date")
    metric = define_metric("shop", formula, DefinitionDetails("takings", team.dee), actor=team.ana)
    with editing.edit_metrics("shop") as table_metrics:
        board = dashboards.create(
            table_metrics, Layout(name="till", cards=[Card(kind="figure", metric=metric.key)]), actor=team.ana
        )
        dashboards.publish(table_metrics, board, seen=board.draft.fingerprint, actor=team.ana)
    ana.fill("consumers", name="finance", reads=["metric.takings", "silver.shop.total"])
    contract = ana.desk.answers.consumers[0].hash

    def cited():
        edges = ana.desk.facts.lineage.edges
        return [(edge.run_kind, edge.run_id, edge.version) for edge in edges if edge.transform in ("shown", "read")]

    assert cited() == [("", "", board.draft.fingerprint), ("", "", contract), ("", "", contract)]
    metrics_of(state_of("shop")).numbers(fetch=partial(values.ask, wait_seconds=0))
    run_jobs()
    run = ("evaluation", Value.objects.get().key)
    assert cited() == [(*run, board.draft.fingerprint), (*run, contract), ("", "", contract)]
    page = ana.client.get(ana.url("lineage"), {"field": "consumer.finance"}).text
    assert all(text in page for text in (run[1], contract, "No run on record"))
    assert contract in ana.see("openlineage").text

    give(team.dee, metric, figure="327")
    assert cited()[0] == ("receipt", str(Reconciliation.objects.get().pk), board.draft.fingerprint)


def test_every_gap_of_a_first_release_leads_to_a_page_and_every_form_opens(people):
    oli = people[1]
    gaps = oli.see("overview").context["gaps"]
    assert len(gaps) > 10
    topics = {oli.url("topic", slug) for slug, topic in TOPICS.items() if topic.for_table}
    defaults = {f"/changes/defaults/{slug}/" for slug, topic in TOPICS.items() if topic.for_team}
    for url in {gap.url for gap in gaps} | topics | defaults:
        assert oli.client.get(url).status_code == 200, url


def test_a_packet_goes_stale_and_says_why(team, people, monkeypatch):
    ana, oli, _ = people
    url = done(ana.post("issue")).url
    assert done(ana.post("issue")).url == url

    def reasons():
        return ana.client.get(url).context["stale"]

    assert reasons() == []
    with monkeypatch.context() as later:
        moment = timezone.now() + timedelta(days=15)
        later.setattr("apps.changes.services.packets.timezone", type("Clock", (), {"now": lambda: moment}))
        assert "expired" in reasons()[0]
    done(oli.opened("/changes/defaults/ceiling/")(max_cost=10))
    assert reasons() == ["Changed since: the cost ceiling."]
    assert "This packet is stale" in ana.see("markdown", IssuedPacket.objects.get().pk).text
    ana.fill("request", reason="First release.")
    team.edit("shop", lambda source_map: setattr(source_map.meta, "grain", "one row = one sale, as rung up"))
    team.approve("shop")
    assert "the revision" in reasons()[0]
    assert ana.desk.answers.request.reason == ""
    review.revoke("shop", digest=ana.desk.digest, reason="Wrong.", actor=team.gil)
    assert reasons() == ["The approval of the map was revoked."]
    assert "No approval is in force" in ana.see("overview").text
    for model in (IssuedPacket, Statement):
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
            model.objects.update(created_at=timezone.now())


def test_a_revoked_revision_is_never_the_last_known_good_and_a_candidate_keeps_its_place(team, people):
    ana = people[0]
    good = ana.desk.build.submission.revision.number
    ana.fill("candidate", repository="dw", commit="1", build="1", environment="staging", engine="PostgreSQL 17")
    team.edit("shop", lambda source_map: setattr(source_map.column("Total"), "silver_type", "numeric(18,4)"))
    team.approve("shop")
    revoked = ana.desk.build.submission.revision.number
    review.revoke("shop", digest=ana.desk.digest, reason="Wrong.", actor=team.gil)
    team.edit("shop", lambda source_map: setattr(source_map.meta, "grain", "one row = one sale, as rung up"))
    team.approve("shop")
    assert "precision_change" in {change.kind for change in ana.desk.facts.changes}
    assert ana.packet.parts[14].blocks[0].rows[0] == ["Revision", str(good)]
    assert ana.desk.facts.all_answers.candidate.blanks() == ["Commit", "Build"]
    assert ana.see("incidents").context["opening"]["last_good_revision"].value() == good
    assert "Select a valid choice" in ana.post("incidents", title="Fell", last_good_revision=revoked).text
    done(ana.post("incidents", title="Fell", last_good_revision=good))


def test_packets_and_incidents_outlast_the_data_behind_them(people):
    ana, oli, _ = people
    rehearsals.rehearse("shop", actor=ana.person)
    ana.fill("request", reason="First release.")
    url = done(ana.post("issue")).url
    copies = [copy.id for copy in destruction.copies_of(ana.desk.table)]
    tables.destroy_data("shop", copies, reason="Asked for.", actor=oli.person)
    assert ana.client.get(url).context["stale"] == ["Changed since: the tests."]
    done(ana.post("incidents", title="Rows leaked"))
    assert "Rows leaked" in ana.see("incidents").text


def test_the_packet_s_queries_do_not_grow_with_what_is_on_record(team, people, steady_queries):
    ana = people[0]

    def queries_after_adding(name, owner):
        ana.fill("consumers", name=name, reads=["silver.shop.total"])
        formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="total"))
        define_metric("shop", formula, DefinitionDetails(name, owner), actor=team.ana)
        done(ana.post("issue"))
        with CaptureQueriesContext(connection) as queries:
            ana.see("overview")
        return len(queries)

    assert queries_after_adding("finance", team.dee) == queries_after_adding("stores", team.gil)
