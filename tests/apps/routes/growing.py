"""One more of everything that a page lists, added to what `world.py` made."""

from datetime import date

from apps.accounts import invitations, tokens
from apps.builds.services import checkpoints, transform_tests
from apps.chain.services import answers, review
from apps.changes.services import incidents
from apps.dashboards.layout import Card
from apps.dashboards.services import dashboards
from apps.dashboards.services.editing import edit_dashboard
from apps.dashboards.services.overview import make_overview
from apps.exports.services.repositories import add_repository
from apps.mapping import team_defaults
from apps.metrics.models import Definition, Purpose
from apps.metrics.services import definitions, editing, purposes
from apps.metrics.services.definitions import define_metric
from apps.reviews import services as reviews
from apps.sources.connections import add_connection
from apps.workflow.state import state_of
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from tests.apps.builds.deploying import CSV, export, item_test
from tests.apps.changes.asking import Visitor
from tests.apps.factories import PersonFactory
from tests.apps.routes.world import TABLE
from tests.apps.team import client_of, run_jobs


def add_one_of_everything(team, warehouse, folder, arguments, text):
    """`text` goes wherever a person may type, and must differ from call to call. It ends with a round waiting."""
    person = PersonFactory(full_name=text, roles=["analyst", "governance", "data_owner"])
    team.upload(CSV, f"table_of_{person.username}")
    tokens.create_token(team.max, name=text, actor=team.max)
    invitations.invite(full_name=text, email="", roles=["analyst"], actor=team.ada)
    add_connection(text, warehouse.dsn(), actor=team.ada)
    add_repository(text, str(folder / person.username), "main", actor=team.ada)
    _add_a_round(team, person, text)
    _add_to_the_metrics(team, person, arguments, text)
    transform_tests.add_test(TABLE, item_test(text, text, text), actor=person)
    team_defaults.save(state_of(TABLE).draft, 4, text, actor=person)
    visitor = Visitor(person, TABLE)
    incidents.open_incident(visitor.desk.store, {"title": text}, actor=person)
    visitor.post("issue")
    assert not export(team, TABLE).error
    question = answers.raise_by_hand(TABLE, text=text, why=text, owner="data_owner", actor=person)
    answers.comment(TABLE, str(question), text, actor=person)
    team.answer_all(TABLE)
    team.submit(TABLE, team.oli, team.dee)
    reviews.remark(state_of(TABLE).rounds.pending.submission, step=1, column="", text=text, actor=person)


def _add_a_round(team, person, text):
    def give_reasons(source_map):
        for column in source_map.columns:
            column.reason = text

    team.edit(TABLE, give_reasons, actor=person)
    team.answer_all(TABLE)
    review.approve(TABLE, digest=team.submit(TABLE), comment=text, actor=team.gil)
    checkpoints.look_for_collisions(TABLE, actor=person)
    run_jobs()


def _add_to_the_metrics(team, person, arguments, text):
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="total"), time_column="sale_date")
    metric = define_metric(TABLE, formula, definitions.DefinitionDetails(text, person, text), actor=person)
    reference = {"source": text, "dated": date(2025, 8, 1), "tolerance": "0", "mark": ".", "figure": "1"}
    first = Definition.objects.get(pk=arguments["definition_id"])
    for one in (metric, first.versions.first()):
        assert client_of(person).post(f"{one.get_absolute_url()}reconcile/", reference).status_code == 302
    with editing.edit_metrics(TABLE) as table_metrics:
        purposes.record(table_metrics, Purpose(table_id=TABLE, text=text, metric_id=metric.key), actor=person)
    with edit_dashboard(TABLE, make_overview(TABLE, actor=person).pk) as (table_metrics, dashboard):
        dashboards.change_details(dashboard, name=text, description=text, period="month", actor=person)
    with edit_dashboard(TABLE, arguments["dashboard_id"]) as (table_metrics, dashboard):
        card = Card(kind="trend", metric=metric.key)
        dashboards.add_card(table_metrics, dashboard, card, actor=person)
        dashboards.publish(table_metrics, dashboard, seen=dashboard.draft.fingerprint, actor=person)
    client_of(person).get(dashboard.get_absolute_url())  # has the numbers worked out
    run_jobs()
