"""One of everything that an address can name, around a table with an approval in force and a later round waiting."""

from datetime import date
from urllib.parse import urlsplit

from django.urls import resolve

from apps.accounts import invitations, resets, tokens
from apps.builds.models import BuildReceipt
from apps.builds.services import checkpoints, transform_tests
from apps.chain.pages.steps.links import rows_url, value_table_url
from apps.chain.services import answers
from apps.dashboards.models import Dashboard
from apps.dashboards.services.overview import make_overview
from apps.exports.models import HandEdit
from apps.exports.services import exporting
from apps.exports.services.repositories import add_repository, repository_named
from apps.mapping import team_defaults
from apps.metrics.models import Purpose, Reconciliation
from apps.metrics.services import definitions, editing, purposes
from apps.metrics.services.definitions import define_metric
from apps.sets.services import files, members, relationships
from apps.sources import deliveries
from apps.sources.connections import add_connection
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from seshat_engine.relationships.model import RelationshipEnd
from tests.apps.builds.deploying import CSV, item_test
from tests.apps.changes.asking import Visitor
from tests.apps.sets.asking import ask
from tests.apps.team import client_of, run_jobs

TABLE = "shop"
MASKED_VALUE = b"real.person"  # how each of its e-mail addresses starts


def arguments_for_routes(team, warehouse, folder):
    """By name. Where a name means something else on one route, `route/name` holds that."""
    team.approve(team.upload(CSV, TABLE))
    return {
        "table_id": TABLE,
        "limited_id": TABLE,
        **_of_people(team),
        **_of_sources(team, warehouse),
        **_of_a_set(team),
        **_of_the_build(team),
        **_of_metrics(team),
        **_of_changes(team),
        **_of_the_next_round(team),
        **_of_exports(team, folder),
    }


def _arguments_in(url):
    return resolve(urlsplit(url).path).kwargs


def _of_people(team):
    tokens.create_token(team.ana, name="Spare", actor=team.ana)
    invitation = invitations.invite(full_name="New Example", email="", roles=["analyst"], actor=team.ada)
    return {
        "person_id": team.gil.pk,
        "token_id": team.ana.tokens.get().pk,
        "invitation_id": invitations.unexpired().get().pk,
        **_arguments_in(invitation),
        **_arguments_in(resets.make_reset_link(team.gil, actor=team.ada)),
    }


def _of_sources(team, warehouse):
    file = ReceivedFile.of("next.csv", [CSV])
    delivery = deliveries.receive([file], actor=team.ana)
    file.close()
    connection = add_connection("dw", warehouse.dsn(), actor=team.ada)
    return {"connection_id": connection.pk, "delivery_id": delivery.pk, "position": 0}


def _of_a_set(team):
    table_set, file = members.make_set("Shop", [TABLE], actor=team.ana), ReceivedFile.of("more.csv", [CSV])
    files.receive(table_set.pk, [file], actor=team.ana)
    file.close()
    ends = (RelationshipEnd(table=TABLE, columns=[name]) for name in ("Item", "Sale ID"))
    relationship = relationships.add(table_set.pk, *ends, actor=team.ana)
    run_jobs()
    return {
        "set_id": table_set.pk,
        "file_id": table_set.waiting_files.get().pk,
        "relationship_id": relationship.pk,
        "count": "orphans",
        "set_question_id": ask(team, table_set, TABLE, "total", f"{TABLE}.Sale Date", f"{TABLE}.Item").pk,
    }


def _of_the_build(team):
    checkpoints.look_for_collisions(TABLE, actor=team.ana)
    run_jobs()
    number = transform_tests.add_test(TABLE, item_test(), actor=team.ana)
    run_jobs()
    return {"number": number, "receipt_id": BuildReceipt.objects.last().pk}


def _of_metrics(team):
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="total"), time_column="sale_date")
    metric = define_metric(TABLE, formula, definitions.DefinitionDetails("Revenue", team.dee), actor=team.ana)
    reference = {"source": "The ledger", "dated": date(2025, 8, 1), "tolerance": "0", "mark": ".", "figure": "1"}
    client_of(team.dee).post(f"{metric.get_absolute_url()}reconcile/", reference)
    dashboard, purpose = make_overview(TABLE, actor=team.ana), Purpose(table_id=TABLE, text="What did we sell?")
    Dashboard.objects.update(published_json=dashboard.draft_json)
    with editing.edit_metrics(TABLE) as table_metrics:
        purposes.record(table_metrics, purpose, actor=team.dee)
        renamed = definitions.DefinitionDetails("Sales", team.dee)
        proposal = definitions.propose(
            table_metrics, metric.key, metric.body, renamed, seen=1, reason="", actor=team.ana
        )
    client_of(team.dee).get(dashboard.get_absolute_url())  # has the numbers worked out, for its downloads
    run_jobs()
    return {
        "definition_id": metric.key,
        "metric_id": metric.key,
        "metrics:turn_down/number": proposal.number,
        "record_id": Reconciliation.objects.get().pk,
        "purpose_id": purpose.pk,
        "dashboard_id": dashboard.pk,
        "card_id": dashboard.draft.cards[0].id,
    }


def _of_changes(team):
    dee = Visitor(team.dee, TABLE)
    dee.fill("people", release_approver=dee.name, quality_reviewer=dee.name)
    Visitor(team.ana, TABLE).edit_contract(owner=dee.name)
    slugs = {"changes:topic/slug": "people", "changes:default/slug": "people"}
    return {**slugs, "changes:field/position": 1, **_arguments_in(dee.post("issue").url)}


def _of_the_next_round(team):
    question = answers.raise_by_hand(TABLE, text="Net of tax?", why="Totals.", owner="data_owner", actor=team.ana)
    team.answer_all(TABLE)
    sitting = team.submit_together(TABLE, reviewers=[team.oli, team.dee])
    state = state_of(TABLE)
    return {
        "question_id": str(question),
        "sitting_id": sitting.pk,
        "submission_id": state.rounds.pending.submission.pk,
        "default_id": team_defaults.save(state.draft, 4, "Shop columns", actor=team.ana).pk,
        "slug": "keep",
        "kind": "csv",
        "steps:rows/token": _arguments_in(rows_url(TABLE, "silver"))["token"],
        "steps:value_table/token": _arguments_in(value_table_url(TABLE, "item"))["token"],
    }


def _of_exports(team, folder):
    job = exporting.request_export(TABLE, repository_named("local"), actor=team.ana)
    HandEdit.objects.create(job=job, paths=[f"mappings/{TABLE}/assumptions.md"])
    return {"job_id": job.pk, "repository_id": add_repository("maps", str(folder), "main", actor=team.ada).pk}
