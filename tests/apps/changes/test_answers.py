from datetime import date

import psycopg
import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from psycopg.conninfo import conninfo_to_dict

from apps.accounts.models import User
from apps.audit.models import Event
from apps.builds import sandbox
from apps.builds.services import checkpoints, rehearsals
from apps.chain.services import delivering, review
from apps.changes.models import Statement
from apps.jobs.models import Job
from apps.sources import deliveries
from apps.sources.connections import add_connection
from apps.sources.models import Connection
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.tasks import announce
from seshat_engine.changes.validation import ApprovedTest
from tests.apps.builds.deploying import CSV
from tests.apps.changes.asking import Visitor, done
from tests.apps.team import run_jobs


@pytest.mark.lengthy
def test_only_those_named_write_what_loosens_a_rule_and_no_edit_is_lost(team, people):
    ana, oli, dee = people
    ada = Visitor(team.ada, "shop")
    assert ana.form("people")(release_approver=ana.name).status_code == 403
    assert ana.form("ceiling")(max_cost=9).status_code == 403
    assert ada.form("request")(reason="Because.").status_code == 403
    assert ana.opened("/changes/defaults/people/")(cost_owner=ana.name).status_code == 403
    assert "Select a valid choice" in oli.form("people")(cost_owner="Nobody (nobody)").text

    late = dee.form("people")
    oli.fill("people", cost_owner=ana.name)
    refused = late(data_steward=dee.name)
    assert "Oli Example saved this" in refused.text
    assert refused.context["form"]["data_steward"].value() == dee.name
    ana.fill("ceiling", max_cost=9)
    ana.fill("ceiling", max_cost=10)
    assert [one.content["max_cost"] for one in Statement.objects.filter(topic="ceiling")] == [9, 10]
    assert Event.objects.filter(action="change.ceiling_recorded", actor="ana").count() == 2

    ana.fill("matters", kind="defect", summary="<b>Odd</b>", disposer=dee.name)
    assert "<b>Odd" not in ana.see("overview").text
    for typed in ({"is_closed": "on"}, {"disposer": ana.name}, {"remove": ""}):
        assert "Only Dee Example (dee)" in ana.form("matters", "<b>Odd</b>")(**typed).text
    dee.fill("matters", "<b>Odd</b>", is_closed="on")
    assert "open_defect" not in ana.gaps
    assert "cannot be read as PostgreSQL" in ana.form("pasted")(name="Bad", sql="SELECT (").text
    assert "commit" not in oli.client.get("/changes/defaults/candidate/").context["form"].fields
    assert "A window is a month" in ana.form("totals")(window="March", total="1").text


def test_signatures_are_the_named_person_s_and_a_veto_outlasts_revisions_and_the_card(team, people):
    ana, oli, dee = people
    oli.fill("people", privacy_reviewer=oli.name, quality_reviewer=oli.name)
    ana.fill("consumers", name="finance", owner=dee.name, reads=["silver.shop.total"])
    desk = ana.desk
    acknowledging = {"does": "acknowledge", "name": "finance", "seen": desk.digest + desk.answers.consumers[0].hash}
    approving = {"does": "approve", "name": "Rehearsal", "seen": desk.tests[0].fingerprint}
    assert ana.post("signatures", **acknowledging).status_code == 403
    assert dee.post("signatures", **approving).status_code == 403
    assert dee.review("privacy", "veto").status_code != 302
    assert oli.post("signatures", **approving | {"seen": "another"}).status_code == 409
    assert {"acknowledgment_missing", "test_not_approved"} <= ana.gaps
    done(dee.post("signatures", **acknowledging))
    done(oli.post("signatures", **approving))
    done(oli.review("privacy", "veto"))
    assert not {"acknowledgment_missing", "test_not_approved"} & ana.gaps

    dee.fill("people", privacy_reviewer=dee.name)
    done(dee.review("privacy", "no_objection"))
    team.edit("shop", lambda source_map: setattr(source_map.column("Total"), "silver_type", "numeric(18,4)"))
    team.approve("shop")
    assert "acknowledgment_missing" in ana.gaps
    assert dee.post("signatures", **acknowledging).status_code == 409
    assert ana.packet.recommendation == "do_not_release"
    done(oli.review("privacy", "no_objection"))
    assert ana.packet.recommendation == "insufficient_evidence"


def test_signatures_reach_the_inbox_once_a_change_is_asked_for_and_nothing_is_sent(team, people, settings, mailoutbox):
    ana, oli, dee = people
    done(oli.opened("/changes/defaults/people/")(cost_owner=oli.name))
    ana.fill("consumers", name="finance", owner=dee.name, reads=["silver.shop.total"])
    assert (oli.inbox, dee.inbox) == ([], [])
    ana.fill("request", reason="First release.")
    assert "finance has not acknowledged" in dee.inbox[0]
    assert "FinOps review is missing" in oli.inbox[0]
    settings.EMAIL_HOST = "mail.example.com"
    User.objects.update(email="someone@example.com")
    announce()
    assert mailoutbox == []
    done(oli.opened("/changes/defaults/people/")(cost_owner=ana.name))
    assert (oli.inbox, len(ana.inbox)) == ([], 1)
    [row] = dee.see("signatures").context["consumers"]
    assert [change.kind for change in row["changes"]] == ["first_release"]
    done(dee.post("signatures", does="acknowledge", name="finance", seen=dee.desk.digest + row["consumer"].hash))
    assert dee.inbox == []
    review.revoke("shop", digest=ana.desk.digest, reason="Wrong.", actor=team.gil)
    assert ana.inbox == []


def test_a_consumer_s_contract_is_its_owner_s_to_narrow_and_each_edit_is_a_version(team, people):
    ana, ada = people[0], Visitor(team.ada, "shop")
    ana.fill("consumers", name="finance", owner=ada.name, reads=["silver.shop.total"], compatibility="additive_only")
    for typed in ({"reads": ["silver.shop.item"]}, {"compatibility": "with_notice"}):
        assert f"Only {ada.name}" in ana.form("consumers", "finance")(**typed).text
    ana.fill("consumers", "finance")
    assert ana.desk.answers.consumers[0].version == "1.0"
    ada.fill("consumers", "finance", compatibility="with_notice")
    assert ana.desk.answers.consumers[0].version == "1.1"
    assert ada.form("consumers")(name="another").status_code == 403


def test_an_approved_test_that_is_removed_stays_a_gap_until_its_approval_is_withdrawn(people):
    ana, oli, _ = people
    oli.fill("people", quality_reviewer=oli.name)
    done(oli.post("signatures", does="approve", name="Rehearsal", seen=ana.desk.tests[0].fingerprint))
    gone = ApprovedTest(name="T1", fingerprint="of a test that is gone", by=oli.name, on=date(2026, 1, 1))
    ana.desk.store.save("approved_tests", "T1", gone, actor=oli.person)
    assert "test_removed" in ana.gaps
    assert "Withdraw the approval of T1" in oli.see("signatures").text
    assert ana.post("signatures", does="withdraw", name="T1").status_code == 403
    assert oli.post("signatures", does="withdraw", name="Rehearsal").status_code == 409
    done(oli.post("signatures", does="withdraw", name="T1"))
    assert "test_removed" not in ana.gaps


def test_a_draft_carries_ranges_and_values_until_its_author_unticks_them(people):
    ana, oli, dee = people

    def limits(contract):
        return {one.name: one.allowed or (one.minimum, one.maximum) for one in contract.fields if one.has_limits}

    oli.fill("people", source_owner=dee.name)
    page = ana.see("contract")
    offers, seen = {one.name: one.hash for one in page.context["offers"]}, page.context["seen"]
    assert page.context["form"]["owner"].value() == dee.name
    assert limits(page.context["contract"]) == {"Item": ["Bread", "Cofee", "Tea"], "Total": ("0", "100")}
    assert all(f'value="{one}" checked' in page.text for one in offers.values())
    assert "Bread" not in ana.see("odcs").text
    assert ana.post("limits", seen=seen, offers=["of another profile"]).status_code == 409
    done(ana.post("limits", seen=seen, offers=[offers["Item"]]))
    assert limits(ana.desk.contract) == limits(ana.desk.drafted_contract) == {"Item": ["Bread", "Cofee", "Tea"]}
    assert ana.desk.facts.conformance.breaches == []
    assert "Bread" in ana.see("odcs").text
    assert f'value="{offers["Total"]}">' in ana.see("contract").text
    done(ana.post("limits", seen=ana.desk.contract.hash))
    assert limits(ana.desk.contract) == {}


def test_a_contract_is_signed_by_its_owner_and_tests_each_new_snapshot(people):
    ana, _, dee = people
    assert not Job.objects.filter(kind="source_check").exists()
    late = ana.opened(ana.url("contract"))
    ana.edit_contract(owner=dee.name)
    assert "changed after you opened" in late(cadence="Daily").text
    assert ana.sign_contract().status_code == 403
    done(dee.sign_contract())
    assert "contract_unapproved" not in ana.gaps
    done(ana.opened(ana.url("field", 5))(maximum="50"))
    assert (ana.desk.contract.version, "contract_unapproved" in ana.gaps) == ("1.1", True)
    assert "no value of a personal field" in ana.opened(ana.url("field", 3))(allowed="a@example.com").text

    before = ana.desk.contract
    assert ana.post("import", seen=before.hash, file=SimpleUploadedFile("c.yaml", b"a: 1")).status_code == 422
    done(ana.post("import", seen=before.hash, file=SimpleUploadedFile("c.yaml", ana.see("odcs").content)))
    assert ana.desk.contract == before

    with ReceivedFile.of("shop.csv", [CSV.replace(b",9.50", b",99.50")]) as file:
        delivering.confirm("shop", deliveries.receive([file], actor=ana.person), actor=ana.person)
    run_jobs()
    [breach] = [gap.message for gap in ana.packet.gaps if gap.kind == "out_of_range"]
    assert breach == "In the latest snapshot: Total is outside its range in 6 rows."
    assert dee.inbox == ["The latest snapshot breaks the source contract. Total is outside its range in 6 rows."]


@pytest.mark.lengthy
def test_other_rows_or_another_engine_do_not_pass_under_an_approved_name(team, people):
    ana, oli, dee = people
    oli.fill("people", platform_owner=dee.name)
    oli.fill("scope", environments="staging", fixtures="Made-up sales")
    ana.fill("candidate", environment="staging", engine="PostgreSQL 17")
    ana.edit_contract(fixture="Made-up sales")
    ana.fill("request", reason="First release.")
    assert "“Made-up sales” and the environment “staging” have not been approved" in dee.inbox[0]

    def approve():
        assert "scope_unapproved" in ana.gaps
        seen = ana.desk.facts.usage.hash
        assert seen in dee.see("signatures").text
        assert ana.post("signatures", does="scope", seen=seen).status_code == 403
        done(dee.post("signatures", does="scope", seen=seen))
        assert not {"scope_unapproved", "out_of_scope"} & ana.gaps
        return seen

    approve()
    ana.fill("candidate", engine="PostgreSQL 14")
    earlier = approve()
    team.edit("shop", lambda source_map: setattr(source_map.meta, "grain", "one row = one sale, as rung up"))
    team.approve("shop")
    assert "scope_unapproved" not in ana.gaps
    with ReceivedFile.of("shop.csv", [CSV.replace(b",9.50", b",8.50")]) as file:
        delivering.confirm("shop", deliveries.receive([file], actor=ana.person), actor=ana.person)
    run_jobs()
    team.edit("shop", lambda source_map: setattr(source_map.meta, "grain", "one row = one sale"))
    team.approve("shop")
    assert dee.post("signatures", does="scope", seen=earlier).status_code == 409
    approve()


def test_an_incident_s_record_only_grows_and_keeps_facts_apart(people):
    ana, oli, _ = people
    done(ana.post("incidents", title="Totals doubled", fields=["source.Total"], operator=oli.name))
    entry = {"incident": "Totals doubled", "text": "Loaded twice"}
    assert "A fact needs evidence" in ana.post("incidents", kind="fact", **entry).text
    assert "closes an incident" in ana.post("incidents", kind="closed", **entry).text
    done(ana.post("incidents", kind="hypothesis", **entry))
    [card] = ana.see("incidents").context["cards"]
    assert [len(entries) for _, entries in card["columns"]] == [0, 1, 0]
    assert "silver.shop.total" in card["impact"]
    assert "open_incident" in ana.gaps
    done(oli.post("incidents", kind="closed", **entry))
    assert "open_incident" not in ana.gaps


@pytest.fixture
def dialled(monkeypatch):
    """The host and port of each connection that is opened."""
    servers, connect = [], psycopg.connect

    def noting(address="", **options):
        servers.append(server_of(address))
        return connect(address, **options)

    monkeypatch.setattr(psycopg, "connect", noting)
    return servers


def server_of(address):
    parts = conninfo_to_dict(address)
    return parts.get("host"), parts.get("port")


def test_the_desk_plans_queries_without_connecting_to_a_warehouse(team, people, warehouse, dialled, monkeypatch):
    ana, identify = people[0], sandbox._identify
    monkeypatch.setattr(sandbox, "_identify", lambda url: (identify(url)[0], True))  # as if it were on the network
    add_connection("dw", warehouse.dsn(), actor=team.ada)

    def error_of_planning(name):
        dialled.clear()
        ana.fill("pasted", name=name, sql="SELECT 1")
        ana.see("overview")
        assert dialled
        assert server_of(warehouse.dsn()) not in dialled
        return Job.objects.filter(kind="query_review").latest("created_at").error

    assert error_of_planning("One") == ""
    recorded = Connection.objects.get().last_check["cluster"]
    assert [(recorded,)] == warehouse.sql("SELECT system_identifier::text FROM pg_control_system()")
    Connection.objects.update(last_check={"failure": "It was down."})
    assert "not on record which server the connection dw reaches" in error_of_planning("Two")
    checkpoints.look_for_collisions("shop", actor=team.ana)
    run_jobs()
    rehearsals.rehearse("shop", actor=team.ana)
    run_jobs()
    assert Connection.objects.get().last_check["cluster"] == recorded
    assert error_of_planning("Three") == ""


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_queries_are_not_planned_on_a_registered_warehouse(team, people, warehouse, settings, dialled, host):
    ana = people[0]
    add_connection("dw", warehouse.dsn(), actor=team.ada)
    settings.SANDBOX_URL = warehouse.owner.replace("127.0.0.1", host)
    cache.clear()
    dialled.clear()
    ana.fill("pasted", name="All", sql="SELECT 1")
    assert "never writes to a warehouse" in Job.objects.get(kind="query_review").error
    assert "“All” has not been reviewed." in [gap.message for gap in ana.packet.gaps]
    assert server_of(warehouse.dsn()) not in dialled
