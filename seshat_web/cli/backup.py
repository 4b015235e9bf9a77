"""`seshat-web backup`: one tar file with the database, the keys, the snapshots and the local repository."""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from seshat_engine.errors import InputError
from seshat_web.cli.django_command import database, load_django
from seshat_web.home import SECRETS, Home
from seshat_web.operations import database_dump

FORMAT = 1
FOLDERS = ("snapshots", "uploads")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the tar file to write; it holds the keys, so keep it safe")


def run(options: argparse.Namespace) -> int:
    home, target = Home.from_environment(), options.file
    if target.exists():
        raise InputError(f"{target} exists. Choose another name.")
    load_django()
    try:
        # Written beside the target under another name, so that half a backup never looks whole.
        with database(), tempfile.TemporaryDirectory(dir=target.parent) as folder:
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:  # mode 600
                with tarfile.open(fileobj=draft, mode="w") as archive:
                    _add_database_and_repository(archive, home)
                    _add_files(archive, home)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).rename(target)  # a link would not do: network shares often have none
    except OSError as error:
        raise InputError(f"Could not write {target}: {error.strerror}.") from None
    print(f"Wrote {target}. It holds the instance's keys: guard it as you would the data.", file=sys.stderr)
    return 0


def _add_database_and_repository(archive: tarfile.TarFile, home: Home) -> None:
    with tempfile.TemporaryDirectory(dir=home.folder("run")) as name:
        folder = Path(name)
        (folder / "database").mkdir()
        migrations = database_dump.dump(folder / "database")
        if not migrations:
            raise InputError(f"There is no instance in {home.path}. Check SESHAT_WEB_HOME.")
        manifest = {"format": FORMAT, "migrations": migrations, "secrets": {key: home.secret(key) for key in SECRETS}}
        (folder / "manifest.json").write_text(json.dumps(manifest, indent=1))
        if settings.LOCAL_REPOSITORY.exists():  # a clone is consistent even while an export is pushed
            clone = ["git", "clone", "--quiet", "--bare", "--template=", "--no-local", "--origin=origin", "--"]
            subprocess.run([*clone, settings.LOCAL_REPOSITORY, folder / "mappings.git"], check=True)
            subprocess.run(["git", "-C", folder / "mappings.git", "remote", "remove", "origin"], check=True)
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name, filter=_without_owner)


def _add_files(archive: tarfile.TarFile, home: Home) -> None:
    """Call this after dumping the database, so that every file that the dump refers to exists."""
    for name in FOLDERS:
        for path in sorted(home.folder(name).iterdir()):
            if path.suffix != ".partial" and not path.name.startswith("arriving-"):
                with suppress(FileNotFoundError):  # it expired just now
                    archive.add(path, f"{name}/{path.name}", filter=_without_owner)


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member
