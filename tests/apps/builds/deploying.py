"""A small made-up table, and what a team does with its drafts."""

import io
import subprocess
import zipfile
from contextlib import contextmanager
from decimal import Decimal

from apps.builds import build
from apps.builds.services import bronze, reconciling
from apps.exports.services import exporting
from apps.exports.services.repositories import repository_named
from apps.workflow.state import state_of
from seshat_engine.sql.transform_tests import TransformTest
from seshat_web.embedded import binaries
from tests.apps.team import run_jobs

ITEMS = ("Tea", "Cofee", "Bread")
CSV = (
    "Sale ID,Sale Date,Customer Email,Item,Total\n"
    + "".join(
        f"S-{n:03},2024-0{1 + n % 2}-{1 + n % 28:02},real.person{n % 7}@example.com,{ITEMS[n % 3]},{1 + n % 9}.50\n"
        for n in range(1, 61)
    )
).encode()


def build_of(table_id):
    return build.build_of(state_of(table_id))


def item_test(given="Cofee", expected="Coffee", name="Coffee is spelled right", **cells):
    row = {"Sale ID": "S-1", "Sale Date": "2024-03-01", "Item": given, "Total": "2.50"} | cells
    return TransformTest(name=name, given=[row], expected=[{"item": expected}])


def finished(job):
    run_jobs()
    job.refresh_from_db()
    return job


def export(team, table_id, *include):
    return finished(exporting.request_export(table_id, repository_named("local"), include=include, actor=team.ana))


def clone(folder):
    subprocess.run(["git", "clone", "-q", "-b", "main", repository_named("local").url, folder], check=True)
    return folder


@contextmanager
def room_for(table_id, warehouse):
    """Schemas that the warehouse's reader may read, gone afterwards since other tests use the warehouse too."""
    warehouse.sql("CREATE SCHEMA IF NOT EXISTS silver; CREATE SCHEMA IF NOT EXISTS gold")
    warehouse.sql("GRANT USAGE ON SCHEMA silver, gold TO reader")
    try:
        yield
    finally:
        warehouse.sql(f"DROP SCHEMA silver, gold CASCADE; DROP TABLE IF EXISTS bronze.{table_id}")


def deploy(archive, rows, dsn, folder):
    """Loads bronze and runs the migrations with psql, as the drafts tell people to."""
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    psql = [binaries.postgres_folder(None) / "psql", "-qX", "-v", "ON_ERROR_STOP=1", "-d", dsn, "-f"]
    for script in [*folder.glob("warehouse/landing/*"), *sorted(folder.glob("warehouse/migrations/*.sql"))]:
        done = subprocess.run([*psql, script], input=rows, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()


def deploy_drafts(team, warehouse, folder, table_id="shop"):
    _, archive = exporting.download(table_id, as_draft=False, include=["sql"], actor=team.ana)
    deploy(archive, bronze_rows(team, table_id), warehouse.owner, folder)


def bronze_rows(team, table_id, which="approved"):
    return b"".join(bronze.bronze_download(table_id, which, stand_ins=True, actor=team.ana)[1])


def reconciled(team, connection, tolerance="0", actor=None):
    job = finished(reconciling.reconcile("shop", connection, Decimal(tolerance), actor=actor or team.ana))
    assert job.state == "done", job.error
    return build_of("shop").current_reconciliation


def exported_file(team, path, *include):
    _, archive = exporting.download("shop", as_draft=False, include=include, actor=team.ana)
    return zipfile.ZipFile(io.BytesIO(archive)).read(path).decode()
