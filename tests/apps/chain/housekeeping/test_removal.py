import json
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.db import DatabaseError, connection, transaction
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.audit.services import first_broken_event
from apps.chain.services import answers, named_people, removal, review, tables
from apps.core.errors import Conflict
from apps.core.models import AppendOnly, TableRecord
from apps.exports.services import exporting
from apps.exports.services.repositories import repository_named
from apps.jobs.models import Job, State
from apps.mapping import team_defaults
from apps.mapping.models import Decision
from apps.questions.models import Answer
from apps.sets.services import members
from apps.sources import connections, deliveries
from apps.sources.models import Connection, Snapshot, Table, Upload
from apps.sources.setting_aside import is_deleted_with_table, relations_to_tables
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from seshat_engine.maps.document import Condition, RowFilter
from seshat_engine.maps.star.layout import gold_names
from seshat_engine.readers.inputs import ReadOptions
from tests.apps.builds.deploying import CSV
from tests.apps.calling import caller, send
from tests.apps.chain.review.stores import FILES, look_up_nothing
from tests.apps.chain.review.test_lookup_access import mark_as_personal
from tests.apps.sets.asking import ask
from tests.apps.sets.shop import upload_all
from tests.apps.team import client_of, run_jobs

# Only a table that has been signed can have these, and that one is never removed.
AFTER_AN_APPROVAL = {"builds.Checkpoint", "builds.CaseVersion", "metrics.Definition", "changes.Measurement"}
# These hold a table's id with no foreign key, so removal has a line for each.
BY_ID_ALONE = {"jobs.Job.table_id", "sets.SetQuestion.table_ids"}


def removed_table():
    return Table.with_removed.exclude(former_id="").get()


def rows_about(table_id):
    found = {
        one.related_model._meta.label: one.related_model._base_manager.filter(**{one.field.name: table_id}).count()
        for one in relations_to_tables()
    }
    return found | {"jobs": Job.objects.filter(table_id=table_id).count()}


def events_seen_by(person):
    lines = client_of(person).get(reverse("home:audit_export")).getvalue().splitlines()
    return [event["action"] for event in map(json.loads, lines) if event.get("subject", "").startswith("table:")]


def test_no_relation_to_a_table_is_forgotten():
    records = [one for one in relations_to_tables() if issubclass(one.related_model, AppendOnly)]
    can_follow = [
        one
        for one in records
        if issubclass(one.related_model, TableRecord)
        and "stays_with_its_table" in [trigger.name for trigger in one.related_model._meta.triggers]
        and one.field.column == "table_id"
        and not is_deleted_with_table(one)
    ]
    assert {one.related_model._meta.label for one in records if one not in can_follow} == AFTER_AN_APPROVAL
    fields = (field for model in apps.get_models() for field in model._meta.concrete_fields if not field.is_relation)
    assert {str(field) for field in fields if "table" in field.name.split("_")} == BY_ID_ALONE


def test_a_new_table_with_the_id_inherits_nothing(team, shop, remove, settings):
    at_first, names = rows_about(shop), gold_names(state_of(shop).draft.source_map)
    team.deliver(shop, CSV.replace(b"S-", b"T-"))
    team.prepare(shop)
    answers.raise_by_hand(shop, text="Net of tax?", why="Totals.", owner="governance", actor=team.ana)
    team.answer_all(shop)
    team_defaults.save(state_of(shop).draft, 4, "Shop columns", actor=team.ana)
    exporting.request_export(shop, repository_named("local"), actor=team.ana)
    members.make_set("Shop", [shop], actor=team.ana)
    run_jobs()
    sitting, old_job = team.submit_together(shop), Job.objects.filter(table_id=shop).first()
    records = Decision.objects.count(), Answer.objects.count()
    ana = client_of(team.ana)
    asking = ana.get(reverse("housekeeping:remove", args=[shop])).text
    assert all(
        one in asking for one in ("2 uploaded files", "waiting review", "Shop columns", "exported to git", "sets")
    )

    assertContains(remove(shop), "its id is free")
    assert not any(rows_about(shop).values())
    assert (Decision.objects.count(), Answer.objects.count()) == records
    assert not [*Path(settings.UPLOAD_FOLDER).iterdir(), *Path(settings.SNAPSHOT_FOLDER).iterdir()]
    assert {*Upload.objects.values_list("locked_key"), *Snapshot.objects.values_list("locked_key")} == {("",)}
    for url in "/", "/inbox/", "/api/v1/tables", reverse("exports:list"), reverse("sets:new_from_tables"):
        assertNotContains(ana.get(url), "shop")
    for url in f"/tables/{removed_table()}/", f"/api/v1/jobs/{old_job.pk}":
        assert ana.get(url).status_code == 410
    assert client_of(team.gil).get(reverse("review:sitting", args=[sitting.pk])).status_code in (403, 404, 410)

    team.upload(CSV, shop)
    assert rows_about(shop) == at_first
    assert gold_names(state_of(shop).draft.source_map) == names
    assertNotContains(ana.get(reverse("reuse:start", args=[shop])), "Shop columns")
    timeline = [line.event.action for line in ana.get(reverse("home:timeline", args=[shop])).context["lines"]]
    assert (timeline.count("table.added"), "table.removed" in timeline) == (1, False)
    added = ana.get(reverse("home:audit"), {"search": "table.added"}).context["lines"]
    assert [(line.is_about_removed, bool(line.url)) for line in added] == [(False, True), (True, False)]
    assert first_broken_event() is None
    connection.check_constraints()

    assertContains(remove(shop), "its id is free")
    team.approve(team.upload(CSV, shop))
    assert not Job.objects.filter(state=State.FAILED)


def test_a_second_click_is_harmless_even_once_the_id_is_in_use_again(team, shop):
    url, form = reverse("housekeeping:remove", args=[shop]), {"added_at": Table.objects.get().created_at.isoformat()}
    client_of(team.ana).post(url, form)
    assertContains(client_of(team.ana).post(url, form, follow=True), "shop is removed already")
    team.upload(CSV, shop)
    assertContains(client_of(team.ana).post(url, form), "was added since", status_code=409)
    assert Table.objects.filter(pk=shop).exists()


def test_a_table_that_was_ever_signed_stays(team, approved_shop):
    review.revoke(approved_shop, digest=state_of(approved_shop).digest, reason="Wrong.", actor=team.gil)
    reply = send(caller(team.ana), "POST", "/tables/shop/remove", {})
    assert (reply.status_code, reply.json()["detail"]) == (
        409,
        "shop has been signed, so it stays. Archive it instead.",
    )


def test_the_database_lets_a_record_follow_its_unsigned_table_and_nothing_else(team, approved_shop, sales):
    team.prepare(sales)

    def run(*statements):
        with transaction.atomic(), connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            transaction.set_rollback(True)

    aside = "UPDATE sources_table SET id = 'aside', former_id = id WHERE id = '{}'"
    move = "UPDATE {} SET table_id = 'aside'{} WHERE table_id = '{}'"
    run(aside.format(sales), move.format("mapping_decision", "", sales))
    for statements in (
        ["UPDATE mapping_decision SET reason = 'Other'"],
        ["UPDATE mapping_revision SET created_at = now()"],
        ["UPDATE reviews_submission SET digest = ''"],
        ["UPDATE mapping_decision SET table_id = 'shop' WHERE table_id = 'sales'"],
        [aside.format(sales), move.format("mapping_decision", ", reason = 'Other'", sales)],
        [aside.format(sales), move.format("mapping_decision", "", "shop")],
        [aside.format("shop"), move.format("reviews_submission", "", "shop")],
    ):
        with pytest.raises(DatabaseError, match="append-only"):
            run(*statements)


def test_a_queued_profile_is_cancelled_and_an_export_is_waited_for(team, shop, first_profile):
    exporting.request_export(shop, repository_named("local"), actor=team.ana)
    with pytest.raises(Conflict, match="must not be broken off: export"):
        removal.remove(shop, actor=team.ana)
    api = caller(team.ana)
    assert [send(api, "POST", "/tables/fresh/remove", {}).status_code for _ in range(2)] == [200, 404]
    first_profile.refresh_from_db()
    assert (first_profile.state, first_profile.table_id) == (State.CANCELLED, removed_table().pk)


def test_the_warehouse_table_and_the_connection_are_free_and_the_limit_outlasts_them(team, warehouse, remove):
    warehouse.sql("CREATE OR REPLACE VIEW bronze.mistaken AS SELECT n AS id FROM generate_series(1, 9) n")
    vault = connections.add_connection("vault", warehouse.dsn(), actor=team.ada)
    connections.limit_to(vault, [team.ana, team.gil], actor=team.ada)
    for _ in range(2):
        assert tables.add_warehouse_table(vault, "bronze", "mistaken", actor=team.ana).table_id == "mistaken"
        run_jobs()
        assert state_of("mistaken").draft.run.snapshot.connection == vault
        remove("mistaken")
    warehouse.sql("DROP VIEW bronze.mistaken")
    client_of(team.ada).post(reverse("sources:remove", args=[vault.pk]))
    assert not Connection.objects.exists()
    assert (events_seen_by(team.gil).count("table.removed"), events_seen_by(team.oli)) == (2, [])


def test_the_old_and_the_new_table_each_keep_their_own_readers_in_the_log(team, shop, remove):
    named_people.limit_table(shop, [team.ana, team.gil], actor=team.ana)
    members.make_set("Wages", [shop], actor=team.ana)
    remove(shop)
    old = events_seen_by(team.gil)
    team.upload(CSV, shop)
    assert events_seen_by(team.oli) == events_seen_by(team.gil)[len(old) :] != []
    named_people.limit_table(shop, [team.ana, team.oli], actor=team.ana)
    assert events_seen_by(team.gil) == old
    assertNotContains(client_of(team.oli).get(reverse("home:audit")), "Wages")
    assertContains(client_of(team.gil).get(reverse("home:audit")), "Wages")


def test_a_table_that_once_looked_it_up_keeps_the_limit_the_masks_and_its_history(team, stores, remove):
    def drop_kiosks(source_map):
        test = Condition.model_validate({"column": "format", "is": "one_of", "values": ["Kiosk"]})
        source_map.row_filters = [RowFilter(id="F1", reason="Small.", drop_when=[test])]

    def without_lookups(source_map):
        look_up_nothing(source_map)
        source_map.row_filters = []

    team.edit("refunds", drop_kiosks)
    team.answer_all("refunds")
    sitting = team.submit_together("refunds")
    old_round = reverse("review:round", args=["refunds", sitting.submissions.get(table="refunds").pk])
    ana, history = client_of(team.ana), reverse("history:revisions", args=["refunds"])
    for url in history, old_round:
        assertContains(ana.get(url), "Kiosk")
    team.edit("stores", mark_as_personal("format"))
    named_people.limit_table("stores", [team.ana, team.gil], actor=team.ana)
    with pytest.raises(Conflict, match="looked up by refunds and takings"):
        removal.remove("stores", actor=team.gil)
    for table_id in "refunds", "takings":
        team.edit(table_id, without_lookups)
    remove("stores", team.gil)
    team.upload(FILES["regions"], "stores")
    for url in history, old_round, reverse("review:sitting", args=[sitting.pk]), "/tables/refunds/review/":
        assertNotContains(ana.get(url), "Kiosk")
    assert [table.pk for table in Table.objects.open_to(team.oli)] == ["regions", "stores"]
    assert not Table.objects.looking_up(["stores"])
    client_of(team.ada).post(reverse("housekeeping:people", args=[removed_table().pk]))
    assert Table.objects.open_to(team.oli).count() == 4


def test_a_set_loses_the_table_with_its_relationships_and_questions(team, remove):
    table_set = members.make_set("Shop", upload_all(team), actor=team.ana)
    run_jobs()
    ask(team, table_set, "order_lines", "amount", "orders.order_date", "products.category")
    remove("order_lines")
    assert [table.pk for table in table_set.tables.all()] == ["customers", "orders", "products"]
    assert ([one.child_id for one in table_set.relationships.all()], table_set.questions.count()) == (["orders"], 0)
    assertNotContains(client_of(team.ana).get(table_set.get_absolute_url()), "order_lines")


@pytest.mark.parametrize(
    ("table_id", "content", "masked"),
    [
        ("again", CSV, {"Item"}),
        ("again", CSV.replace(b"Item", b"Thing").replace(b"S-001", b"S-999"), {"Thing"}),
        ("shop", b"item,town,size\nTea,Giza,1\nRye,Lima,2\n", {"item"}),
        ("other", b"item,town,size\nTea,Giza,1\nRye,Lima,2\n", set()),
    ],
    ids=["the same file", "renamed and edited", "the same id", "another table"],
)
def test_a_mark_takes_governance_to_remove_and_comes_back_with_the_data(team, shop, remove, table_id, content, masked):
    team.edit(shop, mark_as_personal("Item"))
    for person in team.ana, team.ada:
        with pytest.raises(Conflict, match="marked Item as personal"):
            removal.remove(shop, actor=person)
    remove(shop, team.oli)
    assert state_of(team.upload(content, table_id)).masked - {"Customer Email"} == masked


def test_a_mask_follows_the_same_file_when_it_is_read_with_no_header(team, shop, remove):
    team.edit(shop, mark_as_personal("Item"))
    remove(shop, team.oli)
    with closing(ReceivedFile.of("bare.csv", [CSV])) as file:
        delivery = deliveries.receive([file], actor=team.ana)
    deliveries.set_read_options(delivery.uploads.get(), ReadOptions(header_row=0), actor=team.ana)
    tables.add_uploaded_table(delivery, "bare", actor=team.ana)
    run_jobs()
    state = state_of("bare")
    assert sorted(state.draft.counts.positions[name] for name in state.masked) == [2, 3]
