"""Finds the server programs: conda-forge's builds, fetched once, or the system's when that is not possible."""

import asyncio
import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from seshat_engine.errors import InputError

_POSTGRES_MAJOR = 18
_OLDEST_POSTGRES = 14
_VALKEY = "valkey-server 9.*"


def postgres_folder(major: int | None) -> Path:
    """The folder of `initdb` and `postgres`. Existing data opens only with the major version that wrote it."""
    installed = {_major(path): path.parent for path in _system_postgres()}
    if major in installed and not _is_fetched(f"postgresql {major}.*"):
        return installed[major]
    if fetched := fetch(f"postgresql {major or _POSTGRES_MAJOR}.*"):
        return fetched
    if major is None and max(installed, default=0) >= _OLDEST_POSTGRES:
        return installed[max(installed)]
    raise InputError(
        f"PostgreSQL {major or f'{_OLDEST_POSTGRES} or later'} is not installed and could not be downloaded. "
        "Install it, or point SESHAT_WEB_DATABASE_URL at a server."
    )


def valkey_program() -> Path:
    if fetched := fetch(_VALKEY):
        return fetched / "valkey-server"
    if installed := shutil.which("valkey-server") or shutil.which("redis-server"):
        return Path(installed)
    raise InputError(
        "Neither Valkey nor Redis is installed, and Valkey could not be downloaded. "
        "Install one, or point SESHAT_WEB_REDIS_URL at a server."
    )


def _system_postgres() -> list[Path]:
    on_path = shutil.which("initdb")
    return [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *([Path(on_path).resolve()] if on_path else [])]


def _major(initdb: Path) -> int:
    found = re.search(r"\d+", subprocess.run([initdb, "--version"], capture_output=True, text=True).stdout)
    return int(found[0]) if found else 0


def _prefix(spec: str) -> Path:
    # As root, PostgreSQL runs as another user, who cannot read root's home.
    cache = Path("/var/cache/seshat-web") if os.geteuid() == 0 else platformdirs.user_cache_path("seshat-web")
    return cache / spec.removesuffix(".*").replace(" ", "-")


def _is_fetched(spec: str) -> bool:
    return (_prefix(spec) / ".complete").exists()


def fetch(spec: str) -> Path | None:
    """The `bin` folder of a conda-forge package. None if it cannot be downloaded."""
    prefix = _prefix(spec)
    if not _is_fetched(spec):
        print(f"Downloading {spec.removesuffix('.*')}. This happens once.", file=sys.stderr)
        umask = os.umask(0o022)
        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with (prefix / ".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                asyncio.run(_install(spec, prefix))
                (prefix / ".complete").touch()
        except Exception as error:  # rattler's errors share no base class
            print(f"The download failed ({error}). Looking for an installed copy.", file=sys.stderr)
            return None
        finally:
            os.umask(umask)
    return prefix / "bin"


async def _install(spec: str, prefix: Path) -> None:
    import rattler  # slow to load, and needed on the first run only

    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=prefix, cache_dir=prefix.parent / "packages", show_progress=False)
