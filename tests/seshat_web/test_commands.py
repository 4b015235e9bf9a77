"""The commands that look after an instance, run as an operator would, on a demo with signed and exported work."""

import json
import socket
import subprocess

import pytest
import requests

from tests.browser.instance import Instance

pytestmark = pytest.mark.lengthy

TABLE = "shop_sales"


def api(app, token, path):
    reply = requests.get(f"{app.url}/api/v1{path}", headers={"Authorization": f"Bearer {token}"}, timeout=60)
    assert reply.status_code == 200, reply.text
    return reply.json()


def succeeds(app, *arguments):
    done = app.command(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("demo"), "--demo") as app:
        app.environment["SESHAT_WEB_HOME"] = str(app.home / "demo")  # for the commands that follow
        yield app


def test_the_demo_has_both_sides_of_the_gate_and_leaves_the_real_instance_alone(demo):
    token = succeeds(demo, "user", "token", "ana").strip()
    stages = {row["id"]: row["stage"] for row in api(demo, token, "/tables")["items"]}
    assert len([stages.pop(table) for table in list(stages) if table.startswith("web_")]) == 7
    assert stages == {"cafe_sales": "mapping", "orders": "approved", TABLE: "exported", "till_lines": "review"}
    assert [path.name for path in demo.home.iterdir()] == ["demo"]


@pytest.mark.parametrize(("headers", "status"), [({}, 200), ({"X-Forwarded-For": "192.0.2.1"}, 403)])
def test_the_demo_lets_anyone_in_but_not_through_a_proxy(demo, headers, status):
    with requests.Session() as browser:
        browser.get(f"{demo.url}/accounts/login/")
        form = {"csrfmiddlewaretoken": browser.cookies["demo_csrftoken"]}
        assert browser.post(f"{demo.url}/demo/become/1/", form, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["up"], "already running"),
        (["rotate-key"], "Stop Seshat Web first"),
        (["user", "token", "nobody"], "Nobody active"),
        (["user", "edit", "ana"], "--name or --email"),
        (["restore", "README.md"], "not a whole Seshat Web backup"),
    ],
)
def test_a_command_that_cannot_work_says_why(demo, arguments, cause):
    done = demo.command(*arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert cause in done.stderr


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = Instance(tmp_path).command("up", "--port", taken.getsockname()[1])
    assert (done.returncode, "Choose another with --port" in done.stderr) == (2, True)


def test_a_backup_comes_back_whole_and_survives_a_new_key(demo, tmp_path):
    token, backup = succeeds(demo, "user", "token", "ana").strip(), tmp_path / "backup.tar"
    paths = [f"/tables/{TABLE}/{part}" for part in ("gate", "profile", "map", "questions")]
    succeeds(demo, "backup", backup)
    assert backup.stat().st_mode & 0o777 == 0o600
    assert "not empty" in demo.command("restore", backup).stderr

    restored = Instance(tmp_path / "restored")
    succeeds(restored, "restore", backup)
    succeeds(restored, "rotate-key")
    old, new = (json.loads((home / "secrets.json").read_text()) for home in (demo.home / "demo", restored.home))
    assert {name for name in old if old[name] != new[name]} == {"ENCRYPTION_KEYS"}
    with restored:
        assert [api(restored, token, path) for path in paths] == [api(demo, token, path) for path in paths]
        restored.add_person("noor", "analyst")  # ids and the audit chain carry on
        succeeds(restored, "doctor")
        next((restored.home / "snapshots").iterdir()).unlink()
        report = restored.command("doctor")
        assert (report.returncode, "FAIL files: 1 snapshots" in report.stdout) == (1, True)
    subprocess.run(["git", "clone", "-q", restored.home / "mappings.git", tmp_path / "clone"], check=True)
    assert TABLE in succeeds(restored, "verify", tmp_path / "clone")
