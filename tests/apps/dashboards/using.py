import csv
import io

from django.urls import reverse

from apps.metrics.services.definitions import DefinitionDetails, define_metric
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from tests.apps.team import client_of, run_jobs


def url(name, dashboard, *more):
    return reverse(f"dashboards:{name}", args=[dashboard.table_id, dashboard.pk, *more])


def opened(person, address, query=None):
    """The page once the worker has caught up."""
    client = client_of(person)
    while (page := client.get(address, query)).context.get("board") and page.context["board"].unfinished:
        assert page.context["board"].unfinished.is_pending
        run_jobs()
    return page


def press(person, name, dashboard, *more, **fields):
    address = url(name, dashboard, *more)
    return client_of(person).post(address, fields, headers={"Referer": url("draft", dashboard)})


def add_card(person, dashboard, kind, metric, by=""):
    reply = press(person, "draft", dashboard, **{"card-kind": kind, "card-metric": metric, "card-by": by})
    dashboard.refresh_from_db()
    return reply


def publish(person, dashboard):
    dashboard.refresh_from_db()
    press(person, "publish", dashboard, seen=dashboard.draft.fingerprint)
    dashboard.refresh_from_db()


def define(team, name, table_id="sales", time_column="sale_date", where=(), **term):
    top = MeasureTerm(**{"aggregation": "sum", "column": "total"} | term)
    formula = MetricFormula(top=top, time_column=time_column, where=list(where))
    return define_metric(table_id, formula, DefinitionDetails(name, team.ana), actor=team.ana).key


def downloaded(person, dashboard, query=None):
    opened(person, url("draft", dashboard), query)
    content = client_of(person).get(url("draft_csv", dashboard), query).getvalue()
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def flag_as_personal(team, source_name, table_id="sales"):
    team.edit(table_id, lambda source_map: setattr(source_map.column(source_name), "pii", True))
