"""Two connections to real PostgreSQL. The first is held at its worst moment until the second waits for its lock."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from django.db import connection

from apps.chain.services import review
from apps.core.errors import Conflict
from apps.exports.copies import awaiting_revocation
from apps.exports.models import Export
from apps.exports.services import commits as export_services
from apps.exports.services import exporting
from apps.exports.services.repositories import repository_named
from apps.jobs import runner
from apps.mapping import services as mapping
from apps.reviews import services as reviews
from apps.reviews.models import Sitting
from apps.sources.models import Table
from apps.workflow.joint_review import JointSubmission
from apps.workflow.state import state_of
from tests.apps.chain.review.moves import gate_in, git, revoke, widen
from tests.apps.chain.review.stores import CHAIN, cleared, drop_rows, statuses
from tests.apps.team import run_jobs

pytestmark = pytest.mark.django_db(transaction=True)
PATIENCE = 30


def on_its_own_connection(work):
    try:
        return work()
    finally:
        connection.close()


@contextmanager
def held_before(module, name, work):
    """Runs `work` until it first calls that function, and lets it go on when the block ends."""
    has_arrived, may_go_on, real = threading.Event(), threading.Event(), getattr(module, name)

    def held(*arguments, **keywords):
        if not has_arrived.is_set():
            has_arrived.set()
            assert may_go_on.wait(PATIENCE)
        return real(*arguments, **keywords)

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(2) as pool:
        patch.setattr(module, name, held)
        first = pool.submit(on_its_own_connection, work)
        assert has_arrived.wait(PATIENCE)
        try:
            yield partial(start_and_see_it_wait, pool)
        finally:
            may_go_on.set()
        first.result()


def start_and_see_it_wait(pool, work):
    second, deadline = pool.submit(on_its_own_connection, work), time.monotonic() + PATIENCE
    with connection.cursor() as cursor:
        while not cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone():
            assert not second.done(), "it did not wait its turn"
            assert time.monotonic() < deadline
            time.sleep(0.02)
    return second


def test_an_approval_that_races_an_edit_never_covers_it(team, ready):
    def approve(digest):
        return partial(review.approve, ready, digest=digest, comment="", actor=team.gil)

    digest = team.submit(ready)
    with held_before(mapping, "decide", partial(team.edit, ready, widen(15))) as meanwhile:
        late = meanwhile(approve(digest))
    assert isinstance(late.exception(), Conflict)
    assert state_of(ready).rounds.last_approved is None

    with held_before(reviews, "save_valid", approve(team.submit(ready))) as meanwhile:
        edit = meanwhile(partial(team.edit, ready, widen(16)))
    edit.result()
    state = state_of(ready)
    assert not state.is_cleared
    assert state.rounds.in_force.submission.revision.source_map.column("Total").silver_type == "numeric(15,2)"


def test_of_two_exports_at_once_the_last_carries_the_latest_approval(team, ready):
    team.approve(ready)
    local = repository_named("local")
    slow = exporting.request_export(ready, local, actor=team.ana)
    with held_before(export_services, "push_export", partial(runner.run, slow.pk)) as meanwhile:
        team.edit(ready, widen(15))
        team.approve(ready)
        meanwhile(partial(runner.run, exporting.request_export(ready, local, actor=team.ana).pk))
    first, second = Export.objects.all()
    assert second.digest == state_of(ready).digest != first.digest
    assert git(local.url, "rev-list", "main").split() == [second.commit, first.commit]


def test_a_revocation_catches_up_with_an_export_that_was_under_way(team, ready):
    team.approve(ready)
    local = repository_named("local")
    job = exporting.request_export(ready, local, actor=team.ana)
    with held_before(runner.JobAttempt, "report", partial(runner.run, job.pk)):
        revoke(team, ready)
    assert (gate_in(local), awaiting_revocation(state_of(ready))) == ("CLEARED", [local])
    run_jobs()
    assert (gate_in(local), awaiting_revocation(state_of(ready))) == ("OPEN", [])


def approving(team, sitting):
    return partial(review.approve_together, sitting, digests=sitting.digests, comment="", actor=team.gil)


@pytest.mark.lengthy
def test_a_sitting_that_races_an_edit_of_a_looked_up_table_is_signed_whole_or_not_at_all(team, mapped_stores):
    sitting = team.submit_together("takings")
    with held_before(mapping, "decide", partial(team.edit, "stores", drop_rows("format", "Hall"))) as meanwhile:
        late = meanwhile(approving(team, sitting))
    assert isinstance(late.exception(), Conflict)
    assert statuses(sitting) == {"regions": "pending", "stores": "overtaken", "takings": "overtaken"}

    team.answer_all("stores")
    team.answer_all("takings")
    with held_before(reviews, "save_valid", approving(team, team.submit_together("takings"))) as meanwhile:
        edit = meanwhile(partial(team.edit, "stores", drop_rows("format", "Kiosk")))
    edit.result()
    assert cleared() == ["regions", "takings"]


@pytest.mark.lengthy
@pytest.mark.parametrize("is_approval_first", [True, False])
def test_an_approval_that_races_a_revocation_of_what_it_looks_up_does_not_last(team, mapped_stores, is_approval_first):
    team.approve_together("stores")
    approve = partial(review.approve, "takings", digest=team.submit("takings"), comment="", actor=team.gil)
    first, second = [approve, partial(revoke, team, "regions")][:: 1 if is_approval_first else -1]
    with held_before(reviews, "save_valid", first) as meanwhile:
        late = meanwhile(second)
    assert late.exception() is None if is_approval_first else isinstance(late.exception(), Conflict)
    assert state_of("takings").rounds.all[0].status == ("revoked" if is_approval_first else "overtaken")


@pytest.mark.lengthy
def test_of_two_sittings_that_overlap_one_is_made(team, mapped_stores):
    def submitting(*table_ids):
        digest = JointSubmission(table_ids).digest
        return partial(review.submit_together, table_ids, digest=digest, reviewers=[team.gil], actor=team.ana)

    other = submitting("refunds")
    with held_before(reviews, "_record", submitting("takings")) as meanwhile:
        late = meanwhile(other)
    assert isinstance(late.exception(), Conflict)
    assert statuses(Sitting.objects.get()) == dict.fromkeys(CHAIN, "pending")


@pytest.mark.lengthy
def test_a_change_also_locks_a_table_that_came_to_look_it_up_while_it_waited(team, mapped_stores):
    def lock(table_id):
        with Table.locked_with_lookers([table_id]) as tables:
            return list(tables)

    Table.objects.create(id="aisles", owner=team.ana)
    with held_before(mapping, "decide", partial(team.edit, "stores", drop_rows("format", "Hall"))) as meanwhile:
        late = meanwhile(partial(lock, "regions"))
        Table.objects.filter(pk="aisles").update(looks_up=["regions"])
    assert late.result() == ["aisles", "refunds", "regions", "stores", "takings"]
