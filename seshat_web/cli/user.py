"""`seshat-web user`: people and tokens, for whoever can run commands on the server."""

import argparse
import getpass
import sys
from typing import TYPE_CHECKING

from apps.core.errors import Refused
from seshat_engine.errors import InputError
from seshat_web.cli.django_command import database, load_django, migrate

if TYPE_CHECKING:
    from apps.accounts.models import User


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="add a person")
    add.add_argument("username", metavar="NAME")
    add.add_argument("--name", required=True, help="the full name, as it will stand on signatures")
    add.add_argument("--email", help="for notices and password links; at a terminal, the first admin is asked for it")
    add.add_argument("--role", action="append", required=True, help="analyst, governance, data_owner or admin")
    add.add_argument("--password-stdin", action="store_true", help="read the password from standard input")
    edit = actions.add_parser("edit", help="change a person's full name or e-mail address")
    edit.add_argument("username", metavar="NAME")
    edit.add_argument("--name", help="the full name for signatures from now on")
    edit.add_argument("--email", help='the address, or "" for none')
    actions.add_parser("token", help="print a new API token").add_argument("username", metavar="NAME")


def run(options: argparse.Namespace) -> int:
    load_django()
    with database() as was_started:
        if was_started:
            migrate()
        try:
            ACTIONS[options.action](options)
        except Refused as refusal:
            raise InputError(str(refusal)) from None
    return 0


def _add(options: argparse.Namespace) -> None:
    from apps.accounts.models import Role, User  # models load only after Django does
    from apps.accounts.services import add_person, require_unused_address

    is_first_admin = Role.ADMIN in options.role and not User.objects.holding(Role.ADMIN).exists()
    is_at_terminal = not options.password_stdin and sys.stdin.isatty()
    email = options.email or ""
    if options.email is None and is_first_admin and is_at_terminal:
        print("E-mail address, for notices and password links (Enter for none): ", end="", file=sys.stderr, flush=True)
        email = sys.stdin.readline().strip()
    require_unused_address(email)
    password = sys.stdin.readline().rstrip("\r\n") if options.password_stdin else getpass.getpass()
    person = add_person(options.username, full_name=options.name, roles=options.role, password=password, email=email)
    print(f"Added {person.username}: {person.full_name}, {person.role_names}.", file=sys.stderr)
    _mention_no_address(person)


def _edit(options: argparse.Namespace) -> None:
    from apps.accounts.details import change_details
    from apps.accounts.services import person_named

    if options.name is None and options.email is None:
        raise InputError("Say what to change, with --name or --email.")
    person = change_details(person_named(options.username).pk, full_name=options.name, email=options.email, actor=None)
    print(f"Saved {person.username}: {person.full_name}, {person.email or 'no address'}.", file=sys.stderr)
    _mention_no_address(person)


def _mention_no_address(person: "User") -> None:
    if not person.email:
        remedy = f"Add one with `seshat-web user edit {person.username} --email ADDRESS`."
        print(f"They have no e-mail address. {person.missed_without_address} {remedy}", file=sys.stderr)


def _token(options: argparse.Namespace) -> None:
    from apps.accounts.services import person_named
    from apps.accounts.tokens import create_token

    print(create_token(person_named(options.username), name="Command line", actor=None))


ACTIONS = {"add": _add, "edit": _edit, "token": _token}
