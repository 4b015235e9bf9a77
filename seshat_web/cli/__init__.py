"""The `seshat-web` command. Each subcommand is a module with `add_arguments(parser)` and `run(options)`."""

import argparse
import importlib
import io
import os
import signal
import sys

from seshat_engine.errors import InputError

# Modules load on demand, so `profile` does not wait for Django and `up` does not wait for DuckDB.
_COMMANDS = {
    "up": "Run the app, its workers and its private servers.",
    "user": "Add a person, or make an API token.",
    "profile": "Profile a file or a PostgreSQL table.",
    "relate": "Find how files, or the tables of a PostgreSQL schema, relate.",
    "recommend": "Print the map that the six steps would recommend for a source.",
    "dry-run": "Try a source-map.yaml on every row of a source.",
    "verify": "Check an exported repository against what was approved.",
    "pilot": "Make the change packet of a generated change with eight planted defects.",
    "doctor": "Name what is wrong with this installation.",
    "backup": "Write the instance, keys included, to one file.",
    "restore": "Make a new instance from a backup.",
    "rotate-key": "Encrypt stored credentials and data keys under a new key.",
    "test": "Run the tests on servers of their own (in a checkout).",
    "lint": "Run ruff, mypy, import-linter and Django's checks (in a checkout).",
}
_PASS_THROUGH = {"test"}
_WITHOUT_SERVERS = ("profile", "relate", "recommend", "dry-run", "verify")
_IS_POSIX = hasattr(signal, "SIGHUP")


def main() -> int:
    name, *arguments = sys.argv[1:] or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: column names come in every script
    stops = [signal.SIGINT, signal.SIGTERM]
    if _IS_POSIX and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # under nohup, SIGHUP stays ignored
        stops.append(signal.SIGHUP)
    for stop in stops:
        signal.signal(stop, signal.default_int_handler)  # so that servers stop and temporary files are removed
    try:
        return _dispatch(name, arguments)
    except InputError as error:
        print(f"seshat-web: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader left, as `head` does. Without this Python complains again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _dispatch(name: str, arguments: list[str]) -> int:
    if name in ("-h", "--help"):
        rows = "\n".join(f"  {command:12}{purpose}" for command, purpose in _COMMANDS.items())
        print(f"usage: seshat-web COMMAND [--help]\n\n{rows}\n\nDjango's own commands work too; `help` lists them.")
        return 0
    if not _IS_POSIX and name not in _WITHOUT_SERVERS:
        raise InputError(
            f"`{name}` does not run on Windows, since the app's servers do not. Run it in WSL, which `wsl --install` "
            f"sets up. These commands run here: {', '.join(_WITHOUT_SERVERS)}."
        )
    if name not in _COMMANDS:
        from seshat_web.cli import django_command

        return django_command.run([name, *arguments])
    module = importlib.import_module(f"seshat_web.cli.{name.replace('-', '_')}")
    if name in _PASS_THROUGH:
        return int(module.run(arguments))
    parser = argparse.ArgumentParser(prog=f"seshat-web {name}", description=_COMMANDS[name])
    module.add_arguments(parser)
    return int(module.run(parser.parse_args(arguments)))
