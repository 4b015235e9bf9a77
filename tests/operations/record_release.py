"""Records what this version stores, for every later one to open: `python -m tests.operations.record_release`.

Its people, rows and keys are made up for the purpose. A recorded release is never recorded again.
"""

import json
import lzma
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from django.test.utils import setup_test_environment

from seshat_web.cli.checkout import ROOT, throwaway_instance
from seshat_web.cli.django_command import load_django, migrate
from tests.warehouse import running_warehouse

RELEASES = Path(__file__).with_name("releases")
_NEED_THE_WAREHOUSE = {"sources:browse", "sources:pick"}
_ANSWERS = ("gate", "profile", "map", "questions")


def main():
    folder = RELEASES / tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    folder.mkdir()
    with throwaway_instance(), tempfile.TemporaryDirectory() as name, running_warehouse(Path(name)) as warehouse:
        scratch = Path(name)
        os.environ["SESHAT_WEB_SANDBOX_URL"] = os.environ["SESHAT_WEB_DATABASE_URL"]
        load_django()
        setup_test_environment()
        migrate()
        seen = _work(warehouse, scratch, folder)
        (folder / "seen.json").write_text(json.dumps(seen, sort_keys=True) + "\n")
        subprocess.run([sys.executable, "-m", "seshat_web", "backup", scratch / "backup.tar"], check=True)
        (folder / "backup.tar.xz").write_bytes(lzma.compress((scratch / "backup.tar").read_bytes()))


def _work(warehouse, scratch, folder):
    """Does one of everything, and returns what the pages and the API then show."""
    from django.conf import settings

    from apps.builds.services import rehearsals
    from apps.exports.services import exporting
    from apps.exports.services.files import signing_key
    from apps.exports.services.repositories import repository_named
    from seshat_engine.exports.attestation import public_key_pem
    from tests.apps.routes.access import API, PAGES
    from tests.apps.routes.finding import routes
    from tests.apps.routes.world import TABLE, arguments_for_routes
    from tests.apps.team import Team, client_of, run_jobs

    team = Team()
    team.approve(built := team.upload(table_id="built"))
    rehearsals.rehearse(built, actor=team.ana)
    run_jobs()
    exporting.request_export(built, repository_named("local"), include=["sql"], actor=team.ana)
    arguments = arguments_for_routes(team, warehouse, scratch / "maps")
    run_jobs()
    subprocess.run(
        ["git", "-C", settings.LOCAL_REPOSITORY, "bundle", "create", folder / "export.bundle", "--all"], check=True
    )
    (folder / "key.pub").write_text(public_key_pem(signing_key()))

    client = client_of(team.max)
    readable = [one for one in routes() if (API if one.is_api else PAGES)[one.key].get]
    urls = {one.url(arguments) for one in readable if one.name not in _NEED_THE_WAREHOUSE}
    urls = {url for url in urls if not url.startswith("/accounts/") or "people" in url}  # the links there expire
    answers = [f"/api/v1/tables/{table}/{part}" for table in (built, TABLE) for part in _ANSWERS]
    answers.append(f"/api/v1/metrics/{arguments['metric_id']}/values")
    return {
        "pages": sorted(url for url in urls if client.get(url).status_code == 200),
        "answers": {url: client.get(url).json() for url in answers},
    }


if __name__ == "__main__":
    main()
