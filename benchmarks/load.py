"""How soon pages answer while a team works and a profile runs: `python -m benchmarks.load`.

It starts `up` in a temporary folder, fills it with made-up tables, and visits it over loopback. Each person pauses
between one action and the next, for a time drawn evenly from half to one and a half times `--think`.
"""

import argparse
import http.client
import os
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from django.conf import settings
from django.db import connections
from django.test import Client
from django.utils.crypto import get_random_string

from seshat_engine.maps.chain import STEPS
from seshat_web.cli.django_command import load_django
from tests import samples
from tests.browser.instance import Instance

if TYPE_CHECKING:
    from apps.accounts.models import User

PAGES = {
    "home": "/",
    "home, searched": "/?search={table}",
    "inbox": "/inbox/",
    "sources": "/sources/",
    "audit log": "/audit/",
    "table": "/tables/{table}/",
    "profile": "/tables/{table}/profile/",
    **{f"step {step.number}": f"/tables/{{table}}/steps/{step.slug}/" for step in STEPS},
    "questions": "/tables/{table}/questions/",
    "history": "/tables/{table}/history/",
    "review": "/tables/{table}/review/",
}
_TARGET_MS = 300
_SHARE_OF_SAVES = 1 / 3  # of an analyst's actions
_LEDGER_PAUSE = 0.3  # as the page asks
_PATIENCE_SECONDS = 30
_PROFILED = "large"


@dataclass(frozen=True)
class _Timing:
    page: str
    ms: float
    error: str


@dataclass
class _Visitor:
    """A reviewer reads any table. An analyst does too, and also changes one that is theirs."""

    port: int
    session: str
    tables: list[str]
    chance: random.Random
    own_table: str = ""
    column: str = ""
    is_kept: bool = True
    timings: list[_Timing] = field(default_factory=list)
    csrf: str = field(default_factory=lambda: get_random_string(32))

    def work(self, until: float, think: float) -> None:
        time.sleep(self.chance.uniform(0, think))
        while time.monotonic() < until:
            if self.own_table and self.chance.random() < _SHARE_OF_SAVES:
                self._decide()
            else:
                page, path = self.chance.choice(list(PAGES.items()))
                self._ask(page, path.format(table=self.chance.choice(self.tables)))
            time.sleep(think * self.chance.uniform(0.5, 1.5))

    def _decide(self) -> None:
        """Opens step 1, drops a column or keeps it again, and waits for the ledger as the page would."""
        path = PAGES["step 1"].format(table=self.own_table)
        if not (revision := re.search(r'name="revision" value="(\d+)"', self._ask("step 1", path))):
            self.timings.append(_Timing("save a decision", 0, "found no form"))
            return
        self.is_kept = not self.is_kept
        form = {"do": "keep_or_drop", "about": quote(self.column), "decision": "keep" if self.is_kept else "drop"}
        form |= {"revision": revision[1], "decide": "true", "reason": f"Asked the shop, call {len(self.timings)}."}
        self._ask("save a decision", path, form, expected=(302,))  # a refused form comes back with 200
        shown, deadline = self._ask("step 1", path), time.monotonic() + _PATIENCE_SECONDS
        while not shown or "ledger behind" in shown:
            if time.monotonic() > deadline:
                self.timings.append(_Timing("ledger", 0, "never caught up"))
                return
            time.sleep(_LEDGER_PAUSE)
            shown = self._ask("ledger", f"/tables/{self.own_table}/dry-run/ledger/?showing=progress", None, (200, 204))

    def _ask(self, page: str, path: str, form: dict[str, str] | None = None, expected: tuple[int, ...] = (200,)) -> str:
        headers = {
            "Cookie": f"{settings.SESSION_COOKIE_NAME}={self.session}; {settings.CSRF_COOKIE_NAME}={self.csrf}",
            "X-CSRFToken": self.csrf,
            "Content-Type": "application/x-www-form-urlencoded",
        }
        started, text = time.perf_counter(), ""
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, _PATIENCE_SECONDS)) as web:
                web.request("POST" if form else "GET", path, urlencode(form) if form else None, headers)
                reply = web.getresponse()
                text, error = reply.read().decode(), "" if reply.status in expected else f"answered {reply.status}"
        except (OSError, http.client.HTTPException) as failure:
            error = type(failure).__name__
        self.timings.append(_Timing(page, 1000 * (time.perf_counter() - started), error))
        return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--decisions", type=int, default=100_000, help="at least this many")
    parser.add_argument("--people", type=int, default=20, help="a quarter of them are reviewers")
    parser.add_argument("--think", type=float, default=5, metavar="SECONDS")
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--profile-rows", type=int, default=1_000_000)
    options = parser.parse_args()
    if options.people < 2 or options.tables < 3 * options.people:
        parser.error("Give at least two people, and three tables for each.")
    with tempfile.TemporaryDirectory(prefix="seshat-load-") as folder, Instance(Path(folder)) as instance:
        os.environ.clear()
        os.environ.update(instance.environment)  # so this process reaches that instance, and no real one
        load_django()
        try:
            timings, failed_jobs = _measure(instance.port, options)
        finally:
            connections.close_all()
    errors = Counter(f"{one.page} {one.error}" for one in timings if one.error) + failed_jobs
    _report(timings, errors)
    raise SystemExit(1 if errors else 0)


def _measure(port: int, options: argparse.Namespace) -> tuple[list[_Timing], Counter[str]]:
    # These need Django set up.
    from apps.jobs.models import Job, State
    from apps.mapping.models import Decision
    from apps.sources.models import Table
    from benchmarks import busy_instance

    reviewer_count = max(options.people // 4, 1)
    analysts, reviewers = busy_instance.add_people(options.people - reviewer_count, reviewer_count)
    busy_instance.fill(options.tables, options.decisions, analysts[0], reviewers[0])
    visitors, before = _visitors(port, analysts, reviewers), Decision.objects.count()
    print(f"{Table.objects.count():,} tables, {before:,} decisions, {len(visitors)} people", flush=True)

    busy_instance.upload(_PROFILED, samples.till_lines(options.profile_rows), analysts[0])
    until = time.monotonic() + options.seconds
    with ThreadPoolExecutor(len(visitors)) as pool:
        working = [pool.submit(visitor.work, until, options.think) for visitor in visitors]
        share = _keep_profiling(working, until, analysts[0])
    for one in working:
        one.result()
    saved = Decision.objects.count() - before
    print(f"In {options.seconds} s, pausing {options.think:g} s between actions, they saved {saved:,} decisions")
    print(f"A profile of {options.profile_rows:,} rows was running for {share:.0%} of that time")
    failed = Counter(f"{job} failed: {job.error}" for job in Job.objects.filter(state=State.FAILED))
    return [timing for visitor in visitors for timing in visitor.timings], failed


def _visitors(port: int, analysts: list["User"], reviewers: list["User"]) -> list[_Visitor]:
    from apps.workflow.models import Stage, TableStatus
    from apps.workflow.state import state_of

    tables = list(TableStatus.objects.order_by("pk").values_list("pk", flat=True))
    unfinished = list(TableStatus.objects.filter(stage__in=[Stage.MAPPING, Stage.QUESTIONS]).order_by("pk"))
    visitors = []
    for seed, person in enumerate([*analysts, *reviewers]):
        client = Client()
        client.force_login(person)
        visitors.append(_Visitor(port, client.cookies[settings.SESSION_COOKIE_NAME].value, tables, random.Random(seed)))
    for visitor, status in zip(visitors, random.Random(0).sample(unfinished, len(analysts)), strict=False):
        source_map = state_of(status.pk).draft.source_map
        attribute = next(
            one for one in source_map.kept if one.silver_type == "text" and one.gold_placement.startswith("dim:")
        )
        visitor.own_table, visitor.column = status.pk, attribute.source_name
    return visitors


def _keep_profiling(working: list[Future[None]], until: float, analyst: "User") -> float:
    """Asks for the profile again whenever it ends. Returns the share of the time in which a worker had it."""
    from apps.chain.services import tables
    from apps.jobs.models import Job, State

    was_running = []
    while time.monotonic() < until and wait(working, timeout=0.2).not_done:
        job = Job.objects.unfinished().filter(table_id=_PROFILED, kind="profile").first()
        was_running.append(job is not None and job.state == State.RUNNING)
        if job is None:
            tables.profile_again(_PROFILED, actor=analyst)
    return statistics.fmean(was_running)


def _report(timings: list[_Timing], errors: Counter[str]) -> None:
    print(f"\n{'page':<18}{'requests':>9}{'errors':>8}{'p50 ms':>8}{'p95 ms':>8}")
    by_page = {page: [one for one in timings if one.page == page] for page in sorted({one.page for one in timings})}
    for page, some in (by_page | {"all": timings}).items():
        failed = sum(bool(one.error) for one in some)
        print(f"{page:<18}{len(some):>9}{failed:>8}{_percentile(some, 50):>8.0f}{_percentile(some, 95):>8.0f}")
    print(f"\np95 is {'under' if _percentile(timings, 95) < _TARGET_MS else 'NOT under'} {_TARGET_MS} ms.")
    print(f"{errors.total()} errors", *(f"{count} x {error}" for error, count in errors.most_common()), sep="\n  ")


def _percentile(timings: list[_Timing], rank: int) -> float:
    ordered = sorted(one.ms for one in timings)
    return ordered[(len(ordered) * rank - 1) // 100]


if __name__ == "__main__":
    main()
