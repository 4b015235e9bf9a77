import csv
import io
from decimal import Decimal

from apps.chain.services import delivering
from apps.metrics.services.computing import compute
from apps.metrics.table_metrics import metrics_of
from apps.sources import deliveries
from apps.sources.upload_handler import ReceivedFile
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


def deliver(team, change=lambda row: row, rows=ROWS):
    """Gives the table a newer file: the first one, with each row changed. None drops a row."""
    changed, text = [row for row in (change(dict(row)) for row in rows) if row], io.StringIO()
    writer = csv.DictWriter(text, changed[0])
    writer.writeheader()
    writer.writerows(changed)
    replace_data(team, "sales", text.getvalue().encode())


def replace_data(team, table_id, content):
    file = ReceivedFile.of(f"{table_id}.csv", [content])
    delivering.confirm(table_id, deliveries.receive([file], actor=team.ana), actor=team.ana)
    file.close()
    run_jobs()


def without(name):
    return lambda row: {header: cell for header, cell in row.items() if header != name}


def in_dollars(row):
    return row | {"Total": f"${row['Total']}"} if row["Total"] and row["Sale Date"] >= "2025-06" else row


def from_api(person, metric_id, **query):
    client, url = client_of(person), f"/api/v1/metrics/{metric_id}/values"
    while (reply := client.get(url, query)).status_code == 202:
        run_jobs()
    return reply.json()


def settled(person, url, query=None):
    """The page once the worker has caught up."""
    client = client_of(person)
    client.get(url, query)
    run_jobs()
    return client.get(url, query)
