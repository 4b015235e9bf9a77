"""Parts of a running instance die, and no work is lost."""

import json
import os
import signal
import sys
import time
from contextlib import suppress

import psutil
import pytest
import requests

from tests.browser.instance import Instance


def until(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


def test_a_profile_outlives_the_death_of_its_worker_the_broker_and_the_database(warehouse, tmp_path):
    # Reading the view waits for as long as `gate` is empty, so the worker is certain to die in the middle.
    warehouse.sql("""
        CREATE TABLE bronze.gate ();
        CREATE FUNCTION bronze.held() RETURNS text LANGUAGE sql AS
            $$ SELECT pg_sleep(CASE WHEN EXISTS (SELECT FROM bronze.gate) THEN 0 ELSE 120 END)::text $$;
        CREATE VIEW bronze.slow AS SELECT 7 AS id, bronze.held() AS pause
    """)
    with Instance(tmp_path) as app, requests.Session() as api:
        app.add_person("ana", "analyst", "admin")
        api.headers["Authorization"] = f"Bearer {app.command('user', 'token', 'ana').stdout.strip()}"
        root = f"{app.url}/api/v1"
        api.post(f"{root}/connections", json={"name": "dw", "url": warehouse.dsn()}).raise_for_status()
        job = api.post(f"{root}/tables", json={"connection": "dw", "table": "bronze.slow"}).json()["job"]
        until(lambda: warehouse.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))

        warehouse.sql("INSERT INTO bronze.gate DEFAULT VALUES")
        parts = json.loads((app.home / "run/processes.json").read_text())
        for name in "worker-long", "valkey", "postgres":
            os.kill(parts[name]["pid"], signal.SIGKILL)

        def ended():
            reply = api.get(f"{root}/jobs/{job}")
            return reply.ok and reply.json()["state"] not in ("queued", "running") and reply.json()

        assert until(ended) == {"state": "done", "error": ""}
        assert api.get(f"{root}/tables/slow/profile").json()["row_count"] == 1
        assert len(list((app.home / "snapshots").iterdir())) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the next start stops them")
def test_the_parts_do_not_outlive_a_launcher_that_is_killed(tmp_path):
    with Instance(tmp_path) as app:
        parts = psutil.Process(app.process.pid).children(recursive=True)
        app.process.kill()
    assert len(parts) > 6
    until(lambda: not any(map(is_alive, parts)))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
