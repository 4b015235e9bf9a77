"""`manage.py lint`: every check that reads the code without running the tests."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from seshat_web.cli.checkout import ROOT, throwaway_instance

_CHECKS = (
    "ruff check",
    "ruff format --check",
    "mypy",
    "lint-imports",
    "django-admin makemigrations --check --dry-run",
    "django-admin check --deploy --fail-level WARNING",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command has no arguments."""


def run(options: argparse.Namespace) -> int:
    with throwaway_instance():
        as_deployed = os.environ | {"SESHAT_WEB_URL": "https://seshat.example.com", "PYTHONPATH": str(ROOT)}
        failed = [check for check in _CHECKS if not _passes(check, as_deployed)]
    if failed:
        print(f"Failed: {'; '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def _passes(check: str, environment: dict[str, str]) -> bool:
    print(f"$ {check}", flush=True)
    program, *arguments = check.split()
    command = [str(Path(sys.executable).with_name(program)), *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment).returncode == 0
