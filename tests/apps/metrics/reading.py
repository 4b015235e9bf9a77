import csv
import io
from decimal import Decimal

from apps.metrics.services.computing import compute
from apps.metrics.table_metrics import metrics_of
from apps.workflow.state import state_of
from tests import samples
from tests.apps.team import client_of, run_jobs

METRICS = "/tables/sales/metrics/"
ROWS = list(csv.DictReader(io.StringIO(samples.shop_sales(300).csv_bytes().decode())))


def total(keep=lambda row: True):
    """From the file, without the app."""
    return sum(Decimal(row["Total"] or 0) for row in ROWS if keep(row))


def month(name):
    return total(lambda row: row["Sale Date"].startswith(name))


def table_metrics():
    return metrics_of(state_of("sales"))


def label():
    return table_metrics().numbers(fetch=compute)[0].label


def give(person, metric, **given):
    fields = {"source": "The ledger", "dated": "2025-08-01", "tolerance": "0", "mark": "."}
    reply = client_of(person).post(f"{metric.get_absolute_url()}reconcile/", fields | given)
    run_jobs()
    return reply


def settled(person, url, query=None):
    """The page once the worker has caught up."""
    client = client_of(person)
    client.get(url, query)
    run_jobs()
    return client.get(url, query)
