"""What a second worker gains: `python -m benchmarks.scale_out [--tables N] [--rows N]`.

The same made-up tables are profiled from a PostgreSQL warehouse by one Celery worker and by two. Each worker is a
process that takes one job at a time and shares only the database, the broker and the snapshot folder.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from django.core.management import call_command

from benchmarks.profile import load_table
from seshat_web.cli.checkout import throwaway_instance
from seshat_web.cli.django_command import load_django
from seshat_web.embedded.supervisor import Program, Supervisor
from tests.samples import till_lines
from tests.warehouse import Warehouse, running_warehouse

_WORKER = [sys.executable, "-m", "celery", "--app", "seshat_web.celery", "worker", "--queues=long", "--concurrency=1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--rows", type=int, default=100_000, help="of each table, which has 24 columns")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    with throwaway_instance(), tempfile.TemporaryDirectory() as folder, running_warehouse(Path(folder)) as house:
        load_django()
        call_command("migrate", verbosity=0)
        sample = till_lines(options.rows)
        load_table(sample, house.owner)
        team = _Team(house, sample.name)
        # They take turns, so that a busy moment slows both.
        rounds = [{count: team.measure(count, options.tables) for count in (1, 2)} for _ in range(options.runs)]

    print(f"{options.tables} tables of {options.rows:,} × {len(sample.header)} on {os.cpu_count()} cores, ", end="")
    print(f"median of {options.runs}\n\n| Workers | Seconds | Cores busy | Speed against one |\n|---|---|---|---|")
    for count in 1, 2:
        seconds, cores = map(statistics.median, zip(*(one[count] for one in rounds), strict=True))
        ratio = statistics.median(one[1][0] / one[count][0] for one in rounds)
        print(f"| {count} | {seconds:.1f} | {cores:.1f} | {ratio:.2f}x |")


class _Team:
    """Models are imported late, since they need Django set up."""

    def __init__(self, house: Warehouse, table: str) -> None:
        from apps.accounts.models import User
        from apps.sources.connections import add_connection

        self._house, self._table, self._added = house, table, 0
        self._analyst = User.objects.create(username="analyst", full_name="Made-up Analyst", roles=["analyst", "admin"])
        self._connection = add_connection("dw", house.dsn(), actor=self._analyst)

    def measure(self, workers: int, tables: int) -> tuple[float, float]:
        """The seconds until all are profiled, and how many of the machine's cores were busy meanwhile."""
        with _running(workers):
            self._profile(workers)  # a process's first profile loads libraries
            psutil.cpu_percent()
            return self._profile(tables), psutil.cpu_percent() / 100 * (os.cpu_count() or 1)

    def _profile(self, tables: int) -> float:
        from apps.chain.services.tables import add_warehouse_table
        from apps.jobs.models import Job, State

        names = [f"sales_{self._added + number}" for number in range(tables)]
        self._added += tables
        self._house.sql(";".join(f"CREATE VIEW bronze.{name} AS TABLE bronze.{self._table}" for name in names))
        started = time.perf_counter()
        ids = [add_warehouse_table(self._connection, "bronze", name, actor=self._analyst).pk for name in names]
        jobs = Job.objects.filter(pk__in=ids)
        while jobs.unfinished().exists():
            time.sleep(0.1)
        if failed := jobs.exclude(state=State.DONE).first():
            raise SystemExit(f"A profile failed: {failed.error}")
        return time.perf_counter() - started


@contextmanager
def _running(workers: int) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, Supervisor(Path(folder)) as supervisor:
        for number in range(workers):
            pulse = Path(folder, f"pulse-{number}")
            popen = {"env": os.environ | {"SESHAT_WEB_PULSE_FILE": str(pulse)}}
            command = [*_WORKER, f"--hostname={number}@%h", "--without-mingle"]
            supervisor.start(Program(f"worker-{number}", command, pulse.exists, popen=popen))
        yield


if __name__ == "__main__":
    main()
