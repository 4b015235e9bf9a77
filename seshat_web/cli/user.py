"""`seshat-web user`: people and tokens, for whoever can run commands on the server."""

import argparse
import getpass
import sys

from apps.core.errors import Refused
from seshat_engine.errors import InputError
from seshat_web.cli.django_command import database, load_django, migrate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="add a person")
    add.add_argument("username", metavar="NAME")
    add.add_argument("--name", required=True, help="the full name, as it will stand on signatures")
    add.add_argument("--role", action="append", required=True, help="analyst, governance, data_owner or admin")
    add.add_argument("--password-stdin", action="store_true", help="read the password from standard input")
    actions.add_parser("token", help="print a new API token").add_argument("username", metavar="NAME")


def run(options: argparse.Namespace) -> int:
    load_django()
    with database() as was_started:
        if was_started:
            migrate()
        try:
            (_add if options.action == "add" else _token)(options)
        except Refused as refusal:
            raise InputError(str(refusal)) from None
    return 0


def _add(options: argparse.Namespace) -> None:
    from apps.accounts.services import add_person  # models load only after Django does

    password = sys.stdin.readline().rstrip("\r\n") if options.password_stdin else getpass.getpass()
    person = add_person(options.username, full_name=options.name, roles=options.role, password=password)
    print(f"Added {person.username}: {person.full_name}, {person.role_names}.", file=sys.stderr)


def _token(options: argparse.Namespace) -> None:
    from apps.accounts.services import person_named
    from apps.accounts.tokens import create_token

    print(create_token(person_named(options.username), name="Command line", actor=None))
