"""`seshat-web pilot`: needs no instance. Its sandbox is a private PostgreSQL that ends with the command."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from seshat_engine.changes import render
from seshat_engine.changes.packet import Packet, build_packet
from seshat_engine.pilot import run_pilot
from seshat_web.embedded.postgres import Postgres
from seshat_web.embedded.supervisor import Supervisor

_FORMATS: dict[str, Callable[[Packet], str]] = {
    "text": render.as_text,
    "markdown": render.as_markdown,
    "json": render.as_json,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=list(_FORMATS), default="text")


def run(options: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="seshat-web-") as folder:
        postgres = Postgres(Path(folder))
        with postgres.program(fsync="off") as program, Supervisor(Path(folder)) as supervisor:
            supervisor.start(program)
            facts = run_pilot(postgres.superuser_url)
    packet = build_packet(facts, datetime.now(UTC))
    sys.stdout.write(_FORMATS[options.format](packet))
    return 0
