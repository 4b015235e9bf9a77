"""`manage.py test`: pytest, with a PostgreSQL and a Valkey of its own."""

import subprocess
import sys

from seshat_web.cli.checkout import ROOT, throwaway_instance

_ON_EVERY_CORE = ["--numprocesses=auto", "--maxprocesses=4"]


def run(arguments: list[str]) -> int:
    with throwaway_instance():
        return subprocess.run([sys.executable, "-m", "pytest", *(arguments or _ON_EVERY_CORE)], cwd=ROOT).returncode
