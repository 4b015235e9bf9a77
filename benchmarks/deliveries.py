"""What one more file costs in a table of many: `python -m benchmarks.deliveries [--files N] [--rows N]`.

A script appends made-up stores' files through the API, in this process and on a PostgreSQL of its own. The last file's
cost is set beside that of parsing all the files again.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from importlib import import_module
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from seshat_engine.readers.files import FileSource
from seshat_engine.snapshot import new_key, write_snapshot
from seshat_web.cli.checkout import throwaway_instance

_STORES = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--rows", type=int, default=200, help="in each file")
    parser.add_argument("--per-delivery", type=int, default=_STORES)
    options = parser.parse_args()
    with throwaway_instance():
        import_module("seshat_web.wsgi")  # sets the process up as the web server does
        call_command("migrate", verbosity=0)
        _measure(options.files, options.rows, options.per_delivery)


def _file(number: int, rows: int) -> SimpleUploadedFile:
    day, store = date(2024, 1, 1) + timedelta(days=number // _STORES), number % _STORES
    lines = (f"R{number}-{row},{day},Item {row * 7 % 50},{(row * 37 + number) % 90 + 1}.50\n" for row in range(rows))
    return SimpleUploadedFile(f"store_{store:02}_{day}.csv", f"Receipt,Sold On,Item,Amount\n{''.join(lines)}".encode())


def _timed(label: str, work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    print(f"{label:<46}{(seconds := time.perf_counter() - start):>8.2f} s", flush=True)
    return seconds


def _measure(files: int, rows: int, per_delivery: int) -> None:
    # These need Django set up.
    from apps.accounts.models import User
    from apps.jobs import runner
    from apps.jobs.models import Job, State
    from apps.sources.models import Upload
    from apps.sources.readings import file_and_options
    from apps.workflow.state import state_of

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create(username="analyst", full_name="Made-up Analyst", roles=["analyst"]))

    def work(kind: str = "") -> None:
        while job := Job.objects.filter(state=State.QUEUED, kind__startswith=kind).first():
            runner.run(str(job.pk))

    def append(numbers: range) -> None:
        body = {"files": [_file(number, rows) for number in numbers], "table": "stores", "mode": "append"}
        if "job" not in (reply := client.post("/api/v1/uploads", body).json()):
            raise SystemExit(f"The files were not appended: {reply}")

    def fill() -> None:
        for start in range(1, files - 1, per_delivery):
            append(range(start, min(start + per_delivery, files - 1)))
        work()

    def parse_all() -> None:
        with tempfile.TemporaryDirectory() as folder:
            source = FileSource([file_and_options(upload) for upload in Upload.objects.select_related("delivery")])
            write_snapshot(source, Path(folder) / "all.parquet", new_key())

    first = client.post("/api/v1/uploads", {"files": _file(0, rows)}).json()["id"]
    client.post(f"/api/v1/uploads/{first}/confirm", {"id": "stores", "file_column": True}, "application/json")
    work()
    _timed(f"Filling the table with {files - 1:,} files", fill)
    _timed("One more: the request", lambda: append(range(files - 1, files)))
    _timed("One more: folding and profiling all rows", lambda: work("profile"))
    _timed("One more: the dry run and the findings", work)
    for page in ("", "source/", "deliveries/", "profile/"):
        _timed(f"GET /tables/stores/{page}", lambda page=page: client.get(f"/tables/stores/{page}"))  # type: ignore[misc]
    _timed("For comparison, only parsing all files again", parse_all)
    counts = state_of("stores").draft.run.counts
    if (len(counts.parts), counts.row_count) != (files, files * rows):
        raise SystemExit(f"The table holds {counts.row_count} rows of {len(counts.parts)} files.")


if __name__ == "__main__":
    main()
