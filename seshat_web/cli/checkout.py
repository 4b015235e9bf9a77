"""What the developer commands share."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seshat_engine.errors import InputError
from seshat_web.embedded import servers
from seshat_web.embedded.postgres import Postgres
from seshat_web.home import Home

ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def throwaway_instance() -> Iterator[None]:
    """Points this process and its children at new, empty servers, never at anyone's real ones."""
    if not (ROOT / "manage.py").exists():
        raise InputError("This command needs a checkout of the project. Run `python3 manage.py` in one.")
    for name in [name for name in os.environ if name.startswith("SESHAT_WEB_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="seshat-test-") as folder:
        home = Home(Path(folder))
        with servers.running(home, fsync="off"):
            os.environ["SESHAT_WEB_HOME"] = folder
            os.environ[servers.DATABASE_URL] = Postgres(home.folder("postgres")).superuser_url
            os.environ["DJANGO_SETTINGS_MODULE"] = "seshat_web.settings"
            yield
