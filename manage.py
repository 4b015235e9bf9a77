#!/usr/bin/env python3
"""Run `seshat-web` from a checkout. The first call makes `.venv` from the lock file."""

import fcntl
import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"
DEVELOPER_COMMANDS = {"test", "lint"}


def _install(lock: Path) -> None:
    stamp = ENVIRONMENT / f"{lock.name}.sha256"
    wanted = hashlib.sha256(lock.read_bytes()).hexdigest()

    def is_current() -> bool:
        return PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted

    if is_current():
        return
    with lock.open() as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)  # two first calls must not install at once
        if is_current():
            return
        print(f"Installing {lock.name} into {ENVIRONMENT}. This happens once.", file=sys.stderr)
        if not (ENVIRONMENT / "bin" / "pip").exists() or not PYTHON.exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], check=True, stdout=sys.stderr)
        pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "-r", str(lock)]
        subprocess.run([PYTHON, *pip], check=True, stdout=sys.stderr)
        stamp.write_text(wanted)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before anything has checked
        print("Seshat Web needs Python 3.11 or later.", file=sys.stderr)
        return 2
    if Path(sys.prefix).resolve() == ENVIRONMENT.resolve() and os.environ.pop("_SESHAT_WEB_READY", ""):
        from seshat_web.cli import main as run

        return run()
    for_developer = DEVELOPER_COMMANDS.intersection(sys.argv[1:2])
    try:
        _install(ROOT / ("requirements-dev.lock" if for_developer else "requirements.lock"))
    except (OSError, subprocess.CalledProcessError) as error:
        print(
            f"Could not set up {ENVIRONMENT}: {error}\n"
            "Check that the folder is writable, that Python has its venv module and that pip reaches its index.",
            file=sys.stderr,
        )
        return 2
    command = [str(PYTHON), str(ROOT / "manage.py"), *sys.argv[1:]]
    return os.execve(PYTHON, command, os.environ | {"_SESHAT_WEB_READY": "1"})


if __name__ == "__main__":
    sys.exit(main())
