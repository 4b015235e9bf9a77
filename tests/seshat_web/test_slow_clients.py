"""Callers who send or read slowly keep nobody else waiting."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import psycopg
import pytest
import requests

from seshat_web.embedded.postgres import Postgres
from tests.browser.instance import Instance
from tests.seshat_web.driving import until
from tests.seshat_web.slow_clients import SlowRequest, signed_in

pytestmark = pytest.mark.lengthy

CALLERS = 50
STORED_UPLOADS = """
import hashlib, json
from apps.sources import models, readings
files = [readings.file_and_options(upload)[0] for upload in models.Upload.objects.all()]
print(json.dumps({file.name: hashlib.sha256(file.open().read()).hexdigest() for file in files}))
"""
LONG_AUDIT_LOG = """
from apps.accounts.models import User
from apps.audit.services import record
for _ in range(100):
    record("test.padded", actor=None, subject=User.objects.get(), padding="x" * 100_000)
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    few_open_files = ["sh", "-c", 'ulimit -Sn 1024 && exec "$@"', "sh"]  # what most systems start with
    with Instance(tmp_path_factory.mktemp("slow"), prefix=few_open_files) as instance:
        instance.add_person("ana", "analyst", "governance", "admin")
        yield instance


@pytest.fixture(scope="module")
def browser(app):
    return signed_in(app.url, "ana")


@pytest.fixture(scope="module")
def script(app):
    session = requests.Session()
    session.headers["Authorization"] = f"Bearer {app.command('user', 'token', 'ana').stdout.strip()}"
    return session


def in_shell(app, code):
    done = app.command("shell", "--no-imports", "--command", code)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_pages_answer(app, browser):
    def page(_):
        return requests.get(f"{app.url}/sources/add/", cookies=browser.cookies, timeout=30).text

    with ThreadPoolExecutor(20) as threads:  # enough at once to reach both of the server's processes
        assert all("Upload and preview" in text for text in threads.map(page, range(20)))


def database_connections(app):
    with psycopg.connect(Postgres(app.home / "postgres").superuser_url) as database:
        return database.execute("SELECT count(*) FROM pg_stat_activity WHERE datname = 'seshat'").fetchone()[0]


def arriving(app):
    return list((app.home / "uploads").glob("arriving-*"))


def test_pages_answer_beside_fifty_slow_uploads_which_stay_encrypted_and_arrive_whole(app, browser, script):
    def start(number, file):
        if number % 2:
            return SlowRequest(script, "POST", f"{app.url}/api/v1/uploads", files={"files": file})
        form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        return SlowRequest(browser, "POST", f"{app.url}/sources/add/", data=form, files={"files": file})

    files = {f"{number}.csv": b"shop,note\n" + b"%d,in clear\n" % number * 80_000 for number in range(CALLERS)}
    uploads = [start(number, file) for number, file in enumerate(files.items())]
    assert_pages_answer(app, browser)
    until(lambda: sum(path.stat().st_size > 0 for path in arriving(app)) == CALLERS)
    assert_pages_answer(app, browser)
    assert not any(b"in clear" in path.read_bytes() for path in arriving(app))
    assert database_connections(app) < CALLERS / 2

    assert [upload.finish()[0].status for upload in uploads] == [302, 201] * (CALLERS // 2)
    assert json.loads(in_shell(app, STORED_UPLOADS)) == {name: sha256(rows).hexdigest() for name, rows in files.items()}
    until(lambda: not arriving(app))


def test_slow_uploads_of_many_files_that_are_given_up_leave_nothing(app, browser, script):
    before = set((app.home / "uploads").iterdir())
    files = [("files", ("small.csv", b"1,2\n"))] * 29 + [("files", ("cut.csv", b"1,2\n" * 100_000))]
    uploads = [SlowRequest(script, "POST", f"{app.url}/api/v1/uploads", files=files) for _ in range(CALLERS)]
    until(lambda: len(arriving(app)) == CALLERS * len(files))
    for upload in uploads:
        upload.hang_up()
    until(lambda: not arriving(app))
    assert set((app.home / "uploads").iterdir()) == before
    assert_pages_answer(app, browser)


def test_slow_callers_who_are_refused_store_nothing_and_hear_why(app, browser):
    stranger, files = requests.Session(), {"files": ("theirs.csv", b"1,2\n" * 100_000)}
    uploads = [SlowRequest(stranger, "POST", f"{app.url}/api/v1/uploads", files=files) for _ in range(CALLERS)]
    for upload in uploads:
        upload.wait_for_reply()
    assert_pages_answer(app, browser)
    assert not arriving(app)
    assert {upload.finish()[0].status for upload in uploads} == {401}


def test_pages_answer_beside_slow_downloads_which_arrive_whole(app, browser):
    in_shell(app, LONG_AUDIT_LOG)  # more than the sockets hold
    whole = browser.get(f"{app.url}/audit/export/", timeout=60).content
    assert len(whole) > 10_000_000
    downloads = [SlowRequest(browser, "GET", f"{app.url}/audit/export/") for _ in range(25)]
    for download in downloads:
        download.wait_for_reply()
    assert_pages_answer(app, browser)
    assert all(download.finish()[1] == whole for download in downloads)
    until(lambda: database_connections(app) < len(downloads))


def test_a_refusal_ends_for_a_proxy_that_stops_sending_when_it_begins(app):
    """nginx does so, and by default speaks HTTP/1.0, in which a reply with no length ends with its connection."""
    with socket.create_connection(("127.0.0.1", app.port), timeout=30) as proxy:
        proxy.sendall(b"POST /static/icon.svg HTTP/1.0\r\nHost: localhost\r\nContent-Length: 100\r\n\r\nhalf")
        assert proxy.makefile("rb").read().startswith(b"HTTP/1.0 405")
