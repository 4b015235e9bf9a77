import hashlib
import os
import stat
from contextlib import suppress
from pathlib import Path

from seshat_engine.errors import InputError

_LONGEST_FOLDER = 80  # a socket's whole path has at most 103 bytes on macOS and 107 on Linux


def short_path(folder: Path) -> Path:
    """`folder`, or a symlink to it if its path is too long or unusual for a unix socket's address."""
    name = os.fsencode(folder)
    if len(name) <= _LONGEST_FOLDER and not set(name) & set(b",?#% "):
        return folder
    links = Path(f"/tmp/seshat-web-{os.geteuid()}")
    links.mkdir(mode=0o700, exist_ok=True)
    found = links.lstat()
    if found.st_uid != os.geteuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
        raise InputError(f"{links} is not private to this user. Remove it, or choose a shorter SESHAT_WEB_HOME.")
    link = links / hashlib.sha256(name).hexdigest()[:16]
    with suppress(FileExistsError):
        link.symlink_to(folder)
    return link
