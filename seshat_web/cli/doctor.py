"""`seshat-web doctor`: checks the installation, and changes nothing."""

import argparse

from seshat_web.cli.django_command import load_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command has no arguments."""


def run(options: argparse.Namespace) -> int:
    load_django()
    from seshat_web.operations.diagnosis import run_checks  # models load only after Django does

    status = 0
    for name, problem in run_checks():
        print(f"FAIL {name}: {problem}" if problem else f"ok   {name}")
        status = 1 if problem else status
    return status
