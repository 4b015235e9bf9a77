"""Files of a profile that was cut short go, and no other. Real kills are in tests/seshat_web."""

import pytest
from django.db import OperationalError

from apps.chain import tasks
from apps.chain.services import tables
from apps.chain.tasks import keep_up
from apps.jobs import runner, services
from apps.sources import snapshots
from apps.sources.holdings import Holdings
from apps.sources.models import Snapshot


@pytest.fixture
def files(settings, tmp_path):
    (folder := tmp_path / "snapshots").mkdir()
    settings.SNAPSHOT_FOLDER = folder
    return lambda: set(folder.iterdir())


def test_the_file_of_a_dead_worker_goes_once_its_job_is_cancelled(files, team, sales, monkeypatch):
    def die(*_, **__):
        raise SystemExit

    saved, job = files(), tables.profile_again(sales, actor=team.ana)
    with monkeypatch.context() as killed, pytest.raises(SystemExit):  # noqa: PT012
        killed.setattr(tasks, "profile_snapshot", die)
        killed.setattr(snapshots, "_remove_unrecorded", lambda _: None)  # a killed process tidies nothing
        runner.run(job.pk)
    keep_up()
    assert len(files() - saved) == 1  # for all that anyone knows, it is still at work

    services.cancel(job, actor=team.ana)
    keep_up()
    assert files() == saved


def test_a_snapshot_stays_if_its_commit_landed_though_the_answer_was_lost(files, team, sales, monkeypatch):
    def save_and_lose_the_answer(attempt):
        with snapshots.taking_snapshot(Holdings(Snapshot.objects.get().table), [], attempt) as snapshot:
            snapshot.save()
            raise OperationalError

    monkeypatch.setitem(runner._handlers, "profile", save_and_lose_the_answer)
    runner.run(tables.profile_again(sales, actor=team.ana).pk)
    assert len(files()) == 2
    assert files() == {snapshot.path for snapshot in Snapshot.objects.all()}
