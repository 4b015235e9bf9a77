"""How soon a dashboard answers a changed filter, and Ask a grid: `python -m benchmarks.dashboard [--rows N]`.

It starts a whole instance and asks over HTTP, so the web server, the broker and the worker all count. No two requests
have the same dates, so no answer is a stored one. The table is made up, and has returns and receipts, so that the
dashboard holds sums, a ratio and a distinct count.
"""

import argparse
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from urllib.request import Request, urlopen

import django
from django.test import Client

from tests import samples

_CHANGES, _CARDS, _TARGET_SECONDS = 15, 7, 1.0
_RETURN_FLAG = {
    "name": "is_return",
    "type": "boolean",
    "derived_from": "line_type",
    "when": [{"column": "line_type", "is": "one_of", "values": ["RETURN"]}],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with _dashboard_over(rows) as (url, grid, session):
        first = _seconds_to_answer(url, session)
        starts = [date(2023, 8, 1) + timedelta(days=9 * number) for number in range(_CHANGES)]
        changed = [_seconds_to_answer(f"{url}?start={start}&end=2025-06-30", session) for start in starts]
        again = _seconds_to_answer(f"{url}?start={starts[0]}&end=2025-06-30", session)
        grids = [_seconds_to_answer(f"{grid}&start={start}", session, labels=2) for start in starts[:5]]
    print(f"{rows:,} rows, {_CARDS} cards, on {os.cpu_count()} cores")
    print(f"first opening      {first:.2f} s")
    print(f"changed filter     {statistics.median(changed):.2f} s, median of {_CHANGES}; slowest {max(changed):.2f} s")
    print(f"the same again     {again:.2f} s")
    print(f"a grid             {statistics.median(grids):.2f} s, median of {len(grids)}: month by two breakdowns")
    if max(changed) > _TARGET_SECONDS:
        raise SystemExit(f"A changed filter took more than {_TARGET_SECONDS:g} s.")


@contextmanager
def _dashboard_over(rows: int) -> Iterator[tuple[str, str, str]]:
    """Its address, a grid's, and the session of someone who may read them."""
    for name in [name for name in os.environ if name.startswith("SESHAT_WEB_")]:
        del os.environ[name]  # never anyone's real servers
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "seshat_web", "up", "--port", str(port)]
    with tempfile.TemporaryDirectory(prefix="seshat-bench-") as folder:
        os.environ.update(SESHAT_WEB_HOME=f"{folder}/home", DJANGO_SETTINGS_MODULE="seshat_web.settings")
        log = Path(folder, "up.log")
        with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as app:
            try:
                while "is running at" not in log.read_text():
                    if app.poll() is not None:
                        raise SystemExit(log.read_text())
                    time.sleep(0.2)
                django.setup()
                path, grid, session = _make_overview(rows)
                yield f"http://127.0.0.1:{port}{path}", f"http://127.0.0.1:{port}{grid}", session
            finally:
                app.terminate()


def _make_overview(rows: int) -> tuple[str, str, str]:
    # These need Django set up.
    from apps.accounts.models import User
    from apps.chain.services import answers, maps, review, tables
    from apps.dashboards.services.overview import make_overview
    from apps.metrics.addresses import grid_address
    from apps.metrics.catalog import Catalog
    from apps.sources import deliveries
    from apps.sources.upload_handler import ReceivedFile
    from apps.workflow.state import state_of

    def settle() -> None:
        while state_of("sales").unfinished_jobs:
            time.sleep(0.5)

    analyst = User.objects.create(username="analyst", full_name="Made-up Analyst", roles=["analyst"])
    owner = User.objects.create(username="owner", full_name="Made-up Owner", roles=["governance", "data_owner"])
    file = ReceivedFile.of("sales.csv", [samples.till_lines(rows).csv_bytes()])
    tables.add_uploaded_table(deliveries.receive([file], actor=analyst), "sales", actor=analyst)
    settle()
    draft = state_of("sales").draft
    plain = draft.source_map.to_plain()
    plain["derived_columns"].append(_RETURN_FLAG)
    plain["gold_star"]["degenerate_dimensions"].append(_RETURN_FLAG["name"])
    maps.replace_map("sales", plain, seen_revision=draft.revision.number, actor=analyst)
    settle()
    for item in state_of("sales").questions.open_items:
        actor = analyst if item.owner == "analyst" else owner
        answers.answer("sales", item.id, note="Checked.", subject=item.subject, actor=actor)
    settle()
    digest = state_of("sales").digest
    review.submit("sales", digest=digest, reviewers=[owner], actor=analyst)
    review.approve("sales", digest=digest, comment="For a benchmark.", actor=owner)
    client = Client()
    client.force_login(analyst)
    dashboard = make_overview("sales", actor=analyst)
    cards = dashboard.draft.cards
    metric = Catalog(dashboard.table).current[cards[0].metric]
    grid = grid_address(metric, period="month", by=[card.by for card in cards if card.by])
    return dashboard.get_absolute_url(), grid, client.cookies["sessionid"].value


def _seconds_to_answer(url: str, session: str, labels: int = _CARDS) -> float:
    """Until a page has all its numbers."""
    started, page = time.perf_counter(), ""
    while not page or ">pending<" in page or "<progress" in page:
        with urlopen(Request(url, headers={"Cookie": f"sessionid={session}"})) as reply:
            page = reply.read().decode()
    if page.count(">self-consistent<") != labels:
        raise SystemExit("A number is missing or is not checked, so the time would mean nothing.")
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
