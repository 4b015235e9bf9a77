"""What each release stored opens whole in this one."""

import json
import subprocess

import pytest
import requests

from tests.browser.instance import PASSWORD, Instance
from tests.operations.record_release import RELEASES
from tests.seshat_web.driving import until

pytestmark = [
    pytest.mark.lengthy,
    pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda folder: folder.name),
]


def as_far_as(then, now):
    """Today's answer without the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], now[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [as_far_as(*pair) for pair in zip(then, now, strict=True)]
    return now


def test_its_backup_opens_with_the_same_pages_and_answers(release, tmp_path):
    app, seen = Instance(tmp_path), json.loads((release / "seen.json").read_text())
    restored = app.command("restore", release / "backup.tar.xz")
    assert restored.returncode == 0, restored.stderr
    with app, requests.Session() as browser:
        browser.get(login := f"{app.url}/accounts/login/")
        browser.post(
            login, {"username": "max", "password": PASSWORD, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        )
        until(lambda: all(browser.get(app.url + url).status_code != 202 for url in seen["answers"]))
        statuses = {url: browser.get(app.url + url, allow_redirects=False).status_code for url in seen["pages"]}
        assert set(statuses.values()) == {200}, {url: status for url, status in statuses.items() if status != 200}
        for url, then in seen["answers"].items():
            assert as_far_as(then, browser.get(app.url + url).json()) == then, url
        report = app.command("doctor")  # keys, files and the audit chain
        assert report.returncode == 0, report.stdout


def test_its_export_verifies_until_it_is_edited(release, tmp_path):
    clone, app = tmp_path / "clone", Instance(tmp_path)
    subprocess.run(["git", "clone", "-q", "-b", "main", release / "export.bundle", clone], check=True)
    report = app.command("verify", clone, "--key", release / "key.pub")
    assert (report.returncode, "built" in report.stdout, "shop" in report.stdout) == (0, True, True), report
    with next(clone.rglob("*silver*.sql")).open("a") as draft:
        draft.write("-- edited\n")
    assert app.command("verify", clone, "--key", release / "key.pub").returncode == 1
