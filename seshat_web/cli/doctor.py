"""`seshat-web doctor`: checks the installation, and changes nothing."""

import argparse

from seshat_web.cli.django_command import load_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command has no arguments."""


def run(options: argparse.Namespace) -> int:
    load_django()
    from seshat_web.operations.diagnosis import examine  # models load only after Django does

    troubles = 0
    for name, trouble in examine():
        print(f"FAIL {name}: {trouble}" if trouble else f"ok   {name}")
        troubles += bool(trouble)
    return 1 if troubles else 0
