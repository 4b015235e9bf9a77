"""Runs Django's own commands, and gives our commands access to the database."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import django
from django.core.management import ManagementUtility, call_command
from django.db import OperationalError, connections

from seshat_engine.errors import InputError
from seshat_web.embedded import servers
from seshat_web.home import Home

_WITHOUT_DATABASE = {"check", "collectstatic", "diffsettings", "findstatic", "help", "version", "--version"}


def run(arguments: list[str]) -> int:
    load_django()
    with ExitStack() as stack:
        if arguments[0] not in _WITHOUT_DATABASE:
            stack.enter_context(database())
        ManagementUtility(["seshat-web", *arguments]).execute()
    return 0


def load_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "seshat_web.settings"
    django.setup()


def migrate() -> None:
    call_command("migrate", interactive=False, verbosity=0, skip_checks=False, stdout=sys.stderr)


@contextmanager
def database() -> Iterator[bool]:
    """Starts the private database if it is needed and not running, and yields whether it did."""
    with ExitStack() as stack:
        was_started = False
        if not os.environ.get(servers.DATABASE_URL):
            with suppress(servers.AlreadyRunning):
                stack.enter_context(servers.running(Home.from_environment()))
                was_started = True
        stack.callback(connections.close_all)
        with explain_database_errors():
            yield was_started


@contextmanager
def explain_database_errors() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        raise InputError(
            f"The app's database does not answer: {str(error).splitlines()[0]}\n"
            f"Check {servers.DATABASE_URL}, or wait until `up` has started."
        ) from None
