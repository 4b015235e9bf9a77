"""Parts of a running instance fail, and no work is lost or done twice. The tests take turns on one instance."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import pytest

from seshat_web.embedded.supervisor import Supervisor
from tests.browser.instance import Instance
from tests.seshat_web.driving import is_alive, until
from tests.seshat_web.faulty import DONE, ROWS, Faulty, HeldRepository, HeldTable

pytestmark = pytest.mark.lengthy

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets one process set this for another")


@pytest.fixture(scope="module")
def app(warehouse, tmp_path_factory):
    instance = Instance(tmp_path_factory.mktemp("faults"))
    instance.environment["PYTHONDONTWRITEBYTECODE"] = "1"  # under a limit on file size, Python 3.11 caches half a file
    with instance:
        faulty = Faulty(instance, warehouse)
        faulty.assert_profiled_once("mapped", faulty.api.add_table(faulty.plain_table("mapped")))
        yield faulty


def edit(app, grain):
    """Returns the revision, if the edit was acknowledged."""
    if not (seen := app.api.send("GET", "/tables/mapped/map")).ok:
        return None
    body = seen.json()
    body["map"]["meta"]["grain"] = grain
    saved = app.api.send("PUT", "/tables/mapped/map", body)
    return saved.json()["revision"] if saved.ok else None


def start_push(app, repository):
    name = repository.folder.name
    app.api("POST", "/repositories", {"name": name, "url": str(repository.folder)})
    job = app.api("POST", "/tables/mapped/exports", {"repository": name})["job"]
    until(repository.is_held)
    return job


def assert_committed_once(app, repository, job):
    assert app.ending(job) == DONE
    recorded = app.sql(
        "SELECT commit FROM exports_export JOIN exports_repository r ON r.id = repository_id WHERE name = %s",
        repository.folder.name,
    )
    assert len(recorded) == 1
    assert repository.commits() == [recorded[0][0]]


def test_long_profiles_never_starve_a_dry_run(app, warehouse):
    held = [HeldTable(warehouse, f"long_{number}") for number in range(3)]
    jobs = [app.api.add_table(table.name) for table in held]
    held[0].reader(), held[1].reader()
    [(before,)] = app.sql("SELECT count(*) FROM mapping_dryrun")

    body = app.api("GET", "/tables/mapped/map")
    body["map"]["columns"][0]["silver_type"] = "text"
    app.api("PUT", "/tables/mapped/map", body)
    app.api.gate("mapped")

    assert app.sql("SELECT count(*) FROM mapping_dryrun") == [(before + 1,)]
    assert [app.job(job)[0] for job in jobs] == ["running", "running", "queued"]
    for table in held:
        table.let_go()
    assert [app.ending(job) for job in jobs] == [DONE] * 3


def test_a_task_delivered_twice_runs_once(app, warehouse):
    table = HeldTable(warehouse, "repeated")
    job = app.api.add_table(table.name)
    table.reader()
    for moment, state in ("during", "running"), ("after", "done"):
        app.deliver("apps.jobs.tasks.run_job", job, queue="long")
        app.ending(app.api.add_table(app.plain_table(moment)))  # queued behind the repeat
        assert app.job(job) == (state, 1)
        table.let_go()
        app.assert_profiled_once(table.name, job)


def test_a_profile_waits_for_a_warehouse_that_dropped_it(app, warehouse):
    warehouse.sql("CREATE ROLE dropped LOGIN PASSWORD 'made-up' IN ROLE reader")
    app.api("POST", "/connections", {"name": "dropping", "url": warehouse.dsn("dropped:made-up")})
    table = HeldTable(warehouse, "dropped")
    job = app.api.add_table(table.name, "dropping")

    warehouse.sql(f"ALTER ROLE dropped CONNECTION LIMIT 0; SELECT pg_terminate_backend({table.reader()})")
    until(lambda: app.job(job)[0] != "running")
    assert app.job(job) == ("queued", 1)
    app.sweep(job)
    until(lambda: app.sql("SELECT 1 FROM jobs_job WHERE id = %s AND state = 'queued' AND outages > 0", job))

    warehouse.sql("ALTER ROLE dropped CONNECTION LIMIT -1")
    table.let_go()
    app.sweep(job)
    app.assert_profiled_once(table.name, job)


@on_linux
def test_a_full_disk_fails_the_profile_with_its_cause_and_leaves_nothing(app, warehouse):
    # A limit on the size of files stops a write halfway as a full disk does, and needs no right to mount one.
    warehouse.sql(f"""CREATE TABLE bronze.big AS SELECT id, md5(id::text) a, md5(id || 'b') b, md5(id || 'c') c
                      FROM generate_series(1, {ROWS}) id""")
    pool = app.part("worker-long").children()
    usual = pool[0].rlimit(psutil.RLIMIT_FSIZE)
    for process in pool:
        process.rlimit(psutil.RLIMIT_FSIZE, (60_000, usual[1]))
    try:
        ending = app.ending(app.api.add_table("big"))
    finally:
        for process in pool:
            process.rlimit(psutil.RLIMIT_FSIZE, usual)

    assert ending["state"] == "failed"
    assert "Could not write the snapshot" in ending["error"]
    assert "free space" in ending["error"]
    assert not app.files_without_a_record()
    assert not app.sql("SELECT 1 FROM sources_snapshot WHERE table_id = 'big'")
    app.assert_profiled_once("with_room", app.api.add_table(app.plain_table("with_room")))


def test_a_process_killed_once_its_push_has_landed_and_one_killed_with_a_whole_snapshot(app, warehouse, tmp_path):
    repository = HeldRepository(tmp_path / "landed", "post-receive")
    push = start_push(app, repository)
    table = HeldTable(warehouse, "unsaved")
    profile = app.api.add_table(table.name)
    table.reader()
    with psycopg.connect(app.database_url) as locker:
        locker.execute("SELECT FROM sources_table WHERE id = 'unsaved' FOR UPDATE")
        table.let_go()
        until(lambda: app.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))
        assert [Path(name).suffix for name in app.files_without_a_record()] == [".parquet"]
        assert len(repository.commits()) == 1
        for process in app.part("worker-long").children():  # as the kernel does when memory is short
            process.kill()
    repository.let_go()

    app.sweep(push), app.sweep(profile)
    assert_committed_once(app, repository, push)
    app.assert_profiled_once(table.name, profile)


def test_a_job_outlives_a_broker_that_is_emptied(app):
    worker = app.part("worker-long")
    worker.suspend()
    try:
        with app.broker() as broker:
            # The stopped worker had asked for one more message, so the second is certain to stay in the broker.
            first, second = (app.api.add_table(app.plain_table(name)) for name in ("fetched", "emptied"))
            assert broker.llen("long")
            broker.flushall()
    finally:
        worker.resume()
    assert app.job(second) == ("queued", 0)

    app.sweep(first), app.sweep(second)
    assert app.ending(first) == DONE
    app.assert_profiled_once("emptied", second)


def test_a_job_queued_while_the_broker_is_down_runs_once_it_is_back(app):
    launcher, workers = psutil.Process(app.instance.process.pid), [app.part("worker-long"), app.part("worker-quick")]
    launcher.suspend()  # or it would start the broker again at once
    try:
        app.part("valkey").kill()
        until(lambda: not app.is_healthy())
        job = app.api.add_table(app.plain_table("unsent"))
        assert edit(app, "one row, decided without a broker")
        assert app.job(job) == ("queued", 0)
    finally:
        launcher.resume()
    until(app.is_healthy)

    app.sweep(job)
    app.assert_profiled_once("unsent", job)
    assert all(map(is_alive, workers))


def test_no_acknowledged_edit_and_no_profile_is_lost_when_the_database_is_killed(app, warehouse):
    table = HeldTable(warehouse, "outlasting")
    job = app.api.add_table(table.name)
    table.reader()
    acknowledged, server = {}, app.part("postgres")

    def keep_editing():
        while is_alive(server) and (revision := edit(app, grain := f"one row, edit {len(acknowledged)}")):
            acknowledged[revision] = grain

    with ThreadPoolExecutor(1) as thread:
        editing = thread.submit(keep_editing)
        until(lambda: len(acknowledged) >= 3 or editing.done())
        for process in server, *server.children():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        editing.result()
    until(app.is_healthy)

    stored = app.sql(
        "SELECT number, document::json #>> '{meta,grain}' FROM mapping_revision r WHERE table_id = 'mapped' "
        "AND EXISTS (SELECT FROM mapping_decision WHERE revision_id = r.id)"
    )
    assert len(acknowledged) >= 3
    assert acknowledged.items() <= set(stored)
    assert edit(app, "one row, decided after the restart")

    table.let_go()
    log = app.home / "run/worker-long.log"
    until(lambda: f"{job} lost the database" in log.read_text())
    app.sweep(job)
    app.assert_profiled_once(table.name, job)


def test_up_restarts_what_is_killed_and_a_profile_and_a_push_run_again_unaided(app, warehouse, tmp_path):
    table = HeldTable(warehouse, "half_read", cell_bytes=40_000)  # enough for the file to be begun
    profile = app.api.add_table(table.name)
    repository = HeldRepository(tmp_path / "unlanded", "pre-receive")
    push = start_push(app, repository)
    table.reader()
    until(lambda: any(name.endswith(".partial") for name in app.files_without_a_record()))
    scratch = Path(app.record("worker-long")["scratch"])
    assert any(scratch.iterdir())

    killed = {name: app.part(name) for name in ("worker-long", "web")}
    for process in killed.values():
        process.kill()
    until(lambda: all(app.record(name)["pid"] != process.pid for name, process in killed.items()))
    table.let_go()

    app.ending(push)
    repository.let_go()  # the first push outlived its worker, and goes on now
    until(lambda: not repository.is_in_use())
    assert_committed_once(app, repository, push)
    app.assert_profiled_once(table.name, profile)
    assert (app.job(push), app.job(profile)) == (("done", 2), ("done", 2))
    assert not scratch.exists()


def test_the_doctor_finds_the_files_and_the_audit_log_whole_after_all_that(app):
    report = app.instance.command("doctor")
    assert report.returncode == 0, report.stdout


@on_linux
def test_the_parts_do_not_outlive_a_launcher_that_is_killed(app):
    """It ends the instance, so it comes last."""
    parts = psutil.Process(app.instance.process.pid).children(recursive=True)
    scratch = Path(app.record("worker-long")["scratch"])
    app.instance.process.kill()
    assert len(parts) > 6
    until(lambda: not any(map(is_alive, parts)))
    with Supervisor(app.home / "run"):  # as the next start does
        assert not scratch.exists()
