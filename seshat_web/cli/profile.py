"""`seshat-web profile`: needs no server and leaves nothing on disk."""

import argparse
import sys

from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.profile.report import as_markdown
from seshat_engine.snapshot import temporary_snapshot
from seshat_web.cli.source import add_source_arguments, open_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("--pk", metavar="A,B", help="also prove that these columns are a key")
    parser.add_argument("--format", choices=["markdown", "json"], default="markdown")


def run(options: argparse.Namespace) -> int:
    with temporary_snapshot(open_source(options)) as snapshot:
        names = [options.pk] if options.pk in snapshot.positions else options.pk and options.pk.split(",")
        profile = profile_snapshot(snapshot, pk=names)
    for line in (*profile.warnings, *profile.notices):
        print(line, file=sys.stderr)
    profile = profile.with_values(profile.values(), masked=profile.sensitive_columns)
    if options.format == "json":
        print(profile.model_dump_json(by_alias=True, indent=2, exclude=None if profile.pk else {"pk"}))
    else:
        print(as_markdown(profile))
    return 0
