"""`seshat-web rotate-key`: encrypts credentials and data keys again, under a new key."""

import argparse
import os
import sys
from contextlib import ExitStack

from django.conf import settings

from seshat_engine.errors import InputError
from seshat_web.cli.django_command import database, explain_database_errors, load_django, migrate
from seshat_web.embedded import servers
from seshat_web.home import Home, new_key
from seshat_web.operations import keys

_STOP_FIRST = "Stop Seshat Web first, and wait ten seconds: its processes would not know the new key."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command has no arguments."""


def run(options: argparse.Namespace) -> int:
    load_django()
    from apps.jobs import health  # models load only after Django does

    if os.environ.get("SESHAT_WEB_ENCRYPTION_KEYS"):
        with database():
            _reencrypt()
        print("Only the first of SESHAT_WEB_ENCRYPTION_KEYS is needed now.", file=sys.stderr)
        return 0
    home, key = Home.from_environment(), new_key()
    with ExitStack() as stack:
        try:
            stack.enter_context(servers.running(home))
        except servers.AlreadyRunning:
            raise InputError(_STOP_FIRST) from None
        if os.environ.get(servers.REDIS_URL) and health.status()["worker"]:  # containers hold no lock, as `up` does
            raise InputError(_STOP_FIRST)
        stack.enter_context(explain_database_errors())
        migrate()
        # Both keys are on disk while values are re-encrypted, so an interruption loses nothing.
        settings.ENCRYPTION_KEYS.insert(0, key)
        home.replace_secrets({"ENCRYPTION_KEYS": ",".join(settings.ENCRYPTION_KEYS)})
        _reencrypt()
        home.replace_secrets({"ENCRYPTION_KEYS": key})
    return 0


def _reencrypt() -> None:
    if unreadable := keys.count_unreadable():
        raise InputError(f"{unreadable} stored secrets open with none of the keys. Put the earlier key back first.")
    print(f"Encrypted {keys.reencrypt_all()} secrets under the new key.", file=sys.stderr)
