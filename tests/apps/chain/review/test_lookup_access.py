"""Nobody gets at a limited connection or a masked column through a lookup."""

import pytest
from cryptography.exceptions import InvalidTag
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.accounts.tokens import create_token
from apps.builds.build import build_of
from apps.builds.models import BuildReceipt
from apps.builds.services import rehearsals
from apps.chain.services import answers, review
from apps.chain.services.option_trials import OptionTrials, queue_option_trials
from apps.core import vault
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.exports.services import exporting
from apps.exports.services.repositories import repository_named
from apps.jobs.models import Job
from apps.mapping import team_defaults
from apps.questions.models import Trial
from apps.sources import connections
from apps.sources.models import Snapshot, Table
from apps.workflow.links import review_together_url
from apps.workflow.models import InboxItem, TableStatus
from apps.workflow.state import state_of
from apps.workflow.taken_masks import masked_taken
from seshat_engine.exports.artifacts.source_map import render
from seshat_engine.maps.document import Deviation
from tests.apps.chain.review.moves import gate_in, press, see
from tests.apps.chain.review.stores import drop_rows, look_up, look_up_nothing
from tests.apps.team import client_of, run_jobs

pytestmark = [pytest.mark.lengthy, pytest.mark.usefixtures("mapped_stores")]


@pytest.fixture
def limit(team, warehouse):
    def to_ana_and_gil(table_id):
        connection = connections.add_connection("vault", warehouse.dsn(), actor=team.ada)
        Snapshot.objects.filter(table=table_id).update(connection=connection)
        connections.limit_to(connection, [team.ana, team.gil], actor=team.ada)
        run_jobs()

    return to_ana_and_gil


def mark_as_personal(column):
    def change(source_map):
        source_map.column(column).pii, source_map.column(column).deviation_ref = True, "RC4"
        source_map.defaults.deviations.append(Deviation(id="RC4", reason="Reports need it."))
        source_map.defaults.adopted = [one for one in source_map.defaults.adopted if one != "RC4"]

    return change


def test_a_table_that_looks_up_a_limited_one_or_once_did_is_as_closed(team, limit):
    team.edit("refunds", look_up_nothing)
    answers.raise_by_hand("takings", text="Net of tax?", why="Totals.", owner="governance", actor=team.ana)
    team_defaults.save(state_of("takings").draft, 4, "Till columns", actor=team.ana)
    assert InboxItem.objects.of(team.max).filter(table="takings")
    limit("regions")

    assert not Table.objects.open_to(team.max)
    assert not InboxItem.objects.of(team.max)
    assert not team_defaults.open_to(team.max)
    client, bearer = client_of(team.max), f"Bearer {create_token(team.max, name='CI', actor=team.max)}"
    for table_id in "takings", "refunds":
        assert set(state_of(table_id).table.readers) == {team.ana, team.gil}
        job = Job.objects.filter(table_id=table_id).first()
        for url in reverse("table", args=[table_id]), reverse("jobs:progress", args=[job.pk]):
            assert (client.get(url).status_code, client_of(team.gil).get(url).status_code < 400) == (403, True)
        assert client.get(review_together_url([table_id])).status_code == 403
        assert client.get(f"/api/v1/tables/{table_id}/gate", headers={"Authorization": bearer}).status_code == 403
        for url in "/", "/api/v1/tables", "/review/", reverse("home:audit"), reverse("home:audit_export"):
            assert table_id.encode() not in client.get(url).getvalue()
    with pytest.raises(Invalid, match="not among the people who may open this table"):
        team.submit_together("stores", reviewers=[team.oli])


def test_a_lookup_of_a_closed_table_is_refused_alike_whatever_it_names(team, limit):
    limit("regions")
    team.upload(b"aisle_id,store_id\nA1,S1\nA2,S2\n", "aisles")
    refusals = set()
    for taken in "format", "no_such_column":
        with pytest.raises(Forbidden, match="looks up stores, which is limited to named people") as refusal:
            team.edit("aisles", look_up("stores", "store_id", taken), actor=team.max)
        refusals.add(str(refusal.value))
    [message] = refusals
    assert "regions" not in message
    assert "vault" not in message
    assert Table.objects.get(pk="aisles").looks_up == []

    source_map = state_of("aisles").draft.source_map
    look_up("stores", "store_id", "format")(source_map)
    page = press(
        team.max, "reuse:import", "aisles", map_file=SimpleUploadedFile("map.yaml", render(source_map).encode())
    )
    assert message in page.text
    assert "signed" not in page.context


def test_a_reviewer_is_told_of_closed_tables_only_by_their_number(team, limit):
    sitting = team.submit_together("takings", "refunds", reviewers=[team.oli])
    limit("takings")
    page = see(team.oli, "review:sitting", sitting.pk)
    assert "takings" not in page.text
    assert "1 table that you cannot open" in page.text
    assert InboxItem.objects.of(team.oli).filter(kind="review").count() == 1
    assert press(team.oli, "review:approve_sitting", sitting.pk, signed=sitting.digests).status_code == 403
    shown = [one.submission.digest for one in page.context["signable"]]
    review.approve_together(sitting, digests=shown, comment="", actor=team.oli)
    review.hand_over("takings", digest=state_of("takings").digest, leaving=team.oli, taking=team.gil, actor=team.ana)
    review.approve("takings", digest=state_of("takings").digest, comment="", actor=team.gil)
    local = repository_named("local")
    exporting.request_export("takings", local, actor=team.ana)

    team.edit("stores", drop_rows("format", "Kiosk"))
    team.answer_all("stores")
    team.submit("stores", team.oli)
    page = see(team.oli, "review:page", "stores")
    assert "takings" not in page.text
    assert "refunds</a> and 1 table that you cannot open" in page.text

    assert gate_in(local, table_id="takings") == "CLEARED"
    page = press(team.oli, "review:revoke", "regions", digest=state_of("regions").digest, reason="Wrong.")
    run_jobs()
    assert "takings" not in page.text
    assert gate_in(local, table_id="takings") == "OPEN"


def test_a_column_that_is_flagged_after_it_was_taken_is_masked_where_it_went(team):
    team.edit("takings", drop_rows("climate", "Wet"))
    team.answer_all("takings")
    team.approve_together("stores", "refunds")
    digest = team.submit("takings")
    assert "Wet" in see(team.gil, "review:page", "takings").text
    assert "Arid" in see(team.ana, "steps:sample", "takings").text

    team.edit("regions", mark_as_personal("climate"))
    pending = state_of("takings").rounds.pending.submission
    assert masked_taken(pending) == {"climate"}
    assert not masked_taken(state_of("refunds").rounds.in_force.submission)
    assert "Wet" not in see(team.gil, "review:page", "takings").text
    assert "Arid" not in see(team.ana, "steps:sample", "takings").text
    for page in ["steps:sample"], ["steps:step", "filters"], ["about:table"], ["history:revisions"]:
        assert "Wet" not in see(team.ana, page[0], "takings", *page[1:]).text, page
    assert "Arid" not in see(team.ana, "builds:rows", "stores").text
    assert "takes climate from a column that is now masked" in TableStatus.objects.get(pk="stores").warnings[0]
    with pytest.raises(Conflict, match="It takes climate from a column that is now masked"):
        review.approve("takings", digest=digest, comment="", actor=team.gil)


def test_the_reviewer_sees_personal_data_that_is_taken_and_rows_that_a_lookup_drops(team):
    def drop_unmatched(source_map):
        source_map.lookups[0].unmatched = "drop"

    team.edit("regions", mark_as_personal("climate"))
    team.answer_all("regions")
    team.edit("takings", drop_unmatched)
    team.approve_together("takings")
    page = see(team.gil, "review:page", "takings").text
    assert "<code>climate</code> comes from a" in page
    assert "<code>format</code> comes from a" not in page
    assert "drops <b>4</b> rows with no match" in page


def test_evidence_and_rehearsals_go_with_the_data_that_was_looked_up(team, sandbox, destroy):
    team.approve_together("takings")
    queue_option_trials("takings", actor=team.ana)
    rehearsals.rehearse("takings", actor=team.ana)
    run_jobs()
    assert OptionTrials(state_of("takings")).evidence
    assert build_of(state_of("takings")).rehearsal.state == "passed"
    assert "looked up by another table" in see(team.oli, "sources:destroy", "regions").text
    destroy("regions")

    for stored in Trial.objects.first(), BuildReceipt.objects.get():
        with pytest.raises(InvalidTag):
            vault.unseal(bytes(stored.sealed), stored.snapshot.key)
    assert not OptionTrials(state_of("takings")).evidence
    assert build_of(state_of("takings")).rehearsal is None
    assert "data destroyed" in see(team.ana, "builds:receipts", "takings").text
