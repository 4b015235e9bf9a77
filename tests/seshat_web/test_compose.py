"""docker-compose.yml and the Dockerfile, as far as they can be tried without Docker."""

import json
import os
import secrets
import time
from pathlib import Path

import psycopg
import pytest
import requests

from seshat_web.embedded import binaries
from tests.browser.instance import PASSWORD
from tests.seshat_web.containers import Containers, image, read_compose
from tests.seshat_web.driving import Api, until

pytestmark = pytest.mark.lengthy

PASSWORDS = {name: secrets.token_hex(24) for name in ("POSTGRES_PASSWORD", "SANDBOX_PASSWORD")}
OPTIONAL = {
    "SESHAT_WEB_OIDC_ISSUER": "https://sign-in.invalid",
    "SESHAT_WEB_OIDC_CLIENT_ID": "seshat",
    "SESHAT_WEB_OIDC_CLIENT_SECRET": "made-up",
    "SESHAT_WEB_EMAIL_FROM": "maps@example.com",
    "SESHAT_WEB_MAX_COLUMNS": "2",
}
CELERY = "worker-long", "worker-quick", "beat"


@pytest.fixture(scope="module")
def compose():
    if not (folder := binaries.fetch("docker-compose 5.*")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("docker-compose could not be downloaded")
    return folder / "docker-compose"


@pytest.fixture
def services(compose, tmp_path):
    done = read_compose(compose, tmp_path, PASSWORDS | OPTIONAL)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("name", PASSWORDS)
@pytest.mark.parametrize("is_blank", [False, True])
def test_compose_refuses_to_start_without_a_password(compose, tmp_path, name, is_blank):
    others = {other: value for other, value in PASSWORDS.items() if other != name}
    done = read_compose(compose, tmp_path, others | ({name: ""} if is_blank else {}))
    assert done.returncode != 0
    assert f"{name} is missing a value: set it in .env" in done.stderr


def test_optional_settings_reach_every_container_of_the_app(services):
    reached = {name for name, one in services.items() if OPTIONAL.items() <= one.get("environment", {}).items()}
    assert reached == {"migrate", "web", *CELERY}


def test_every_lasting_service_is_watched_and_only_the_web_is_reachable(services):
    assert {name for name, one in services.items() if "healthcheck" not in one} == {"migrate"}
    ports = [(name, port["host_ip"], port["target"]) for name, one in services.items() for port in one.get("ports", ())]
    assert ports == [("web", "127.0.0.1", int(image()["EXPOSE"]))]
    assert image()["USER"] not in ("root", "0")
    assert not any("user" in one for one in services.values())


def test_each_postgres_has_more_shared_memory_than_docker_gives(services):
    sizes = {name: int(one["shm_size"]) for name, one in services.items() if "postgres" in one.get("image", "")}
    assert sizes == {"postgres": 2**30, "sandbox": 2**30}


def test_the_services_profile_a_table_as_plain_processes(services, warehouse, tmp_path):
    warehouse.sql("""CREATE TABLE bronze.composed AS SELECT id, id % 3 AS shop FROM generate_series(1, 50) id;
                     CREATE TABLE bronze.composed_wide (a int, b int, c int)""")
    with Containers(services, tmp_path) as containers:
        containers.copy("web", "web-2")
        assert not any(map(containers.is_healthy, set(services) - {"migrate"}))
        for name in "postgres", "sandbox", "valkey":
            containers.start(name)
            containers.wait_until_healthy(name)
        containers.run("migrate")
        for name in *CELERY, "web", "web-2":
            containers.start(name)
        person = "ana", "--name", "Ana Example", "--role", "analyst", "--role", "admin", "--password-stdin"
        containers.run("web", "seshat-web", "user", "add", *person, stdin=PASSWORD)
        token = containers.run("web", "seshat-web", "user", "token", "ana")
        containers.wait_until_healthy(*CELERY[:2], "web", "web-2")

        urls = [f"http://127.0.0.1:{containers.ports[name]}" for name in ("web", "web-2")]
        one, other = (Api(url, token) for url in urls)
        one("POST", "/connections", {"name": "dw", "url": warehouse.dsn()})
        job, too_wide = other.add_table("composed"), other.add_table("composed_wide")
        assert until(lambda: one.ending(job)) == {"state": "done", "error": ""}
        assert one.gate("composed")["digest"] == other.gate("composed")["digest"] is not None
        assert [api("GET", "/tables/composed/profile")["row_count"] for api in (one, other)] == [50, 50]

        assert "limit of 2 columns" in until(lambda: one.ending(too_wide))["error"]
        assert "/accounts/sso/" in requests.get(f"{urls[0]}/accounts/login/", timeout=60).text
        settings = containers.environment("worker-long")
        with psycopg.connect(settings["SESHAT_WEB_DATABASE_URL"]) as database:
            states = "SELECT DISTINCT state FROM jobs_job WHERE kind = 'dry_run'"
            until(lambda: database.execute(states).fetchall() == [("done",)])
        with psycopg.connect(settings["SESHAT_WEB_SANDBOX_URL"]) as sandbox:
            assert sandbox.info.parameter_status("is_superuser") == "on"
        containers.wait_until_healthy("beat")
        keys = Path(settings["SESHAT_WEB_HOME"], "secrets.json").read_text()
        with pytest.raises(AssertionError, match="Stop Seshat Web first"):
            containers.run("web", "seshat-web", "rotate-key")
        assert Path(settings["SESHAT_WEB_HOME"], "secrets.json").read_text() == keys

    for name in CELERY:  # stopped, and then silent for two minutes
        os.utime(tmp_path / name / settings["SESHAT_WEB_PULSE_FILE"], (time.time() - 120,) * 2)
        assert not containers.is_healthy(name)
