"""`manage.py test`: pytest, with a PostgreSQL and a Valkey of its own."""

import os
import subprocess
import sys

from seshat_web.cli.checkout import ROOT, throwaway_instance

# One more than the cores, because the tests of running instances spend much of their time waiting.
_ON_EVERY_CORE = f"--numprocesses={min((os.cpu_count() or 1) + 1, 5)}"


def run(arguments: list[str]) -> int:
    if arguments[:1] == ["--lengthy"]:
        return _pytest([_ON_EVERY_CORE, "-m", "lengthy or hypothesis", "--hypothesis-profile=many", *arguments[1:]])
    if arguments:
        return _pytest(arguments)
    status = _pytest([_ON_EVERY_CORE, "-m", "not lengthy"])
    print("The longest tests were left out, and properties got few examples.")
    print("`python3 manage.py test --lengthy` runs those tests, and the properties with many.")
    return status


def _pytest(arguments: list[str]) -> int:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of a hundred processes would compile the app again
    with throwaway_instance():
        return subprocess.run([sys.executable, "-m", "pytest", *arguments], cwd=ROOT).returncode
