import argparse
import re
from pathlib import Path

from seshat_engine.bundle import Signature
from seshat_engine.errors import InputError
from seshat_engine.exports.attestation import load_public_key
from seshat_engine.exports.verify import TableReport, verify
from seshat_engine.markup.escaping import INVISIBLE, unicode_escape

_HIDDEN = re.compile(f"[{INVISIBLE}]")
_LONGEST_KEY = 10_000
_UNPINNED = (
    "The key came from the repository, so anyone who can push could have replaced it. "
    "Pin the instance's key with --key FILE."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repository", type=Path, metavar="REPO", help="the root of a checkout")
    parser.add_argument(
        "--key", type=Path, action="append", default=[], metavar="FILE", help="a public key to trust; may be repeated"
    )


def run(options: argparse.Namespace) -> int:
    report = verify(options.repository, [_key(path) for path in options.key])
    lines = [line for table in report.tables for line in _lines(table)]
    lines += [f"FAIL  {problem}" for problem in report.sql_problems]
    if not options.key:
        lines.append(_UNPINNED)
    for line in lines:
        # Names in a repository are untrusted, so terminal control codes are escaped.
        print(_HIDDEN.sub(lambda found: unicode_escape(found[0]), line))
    return 1 if report.problems else 0


def _key(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            pem = file.read(_LONGEST_KEY)
    except OSError as error:
        raise InputError(f"The key {path} cannot be read ({error.strerror}).") from None
    if load_public_key(pem) is None:
        raise InputError(f"{path} is not an Ed25519 public key. It should start with -----BEGIN PUBLIC KEY-----.")
    return pem


def _lines(table: TableReport) -> list[str]:
    if table.problems:
        return [f"FAIL  {problem}" for problem in table.problems]
    claim = table.statement.claim if table.statement else None
    if claim and claim.revocation:
        return [f"open  {table.table_id}: approval revoked by {_who(claim.revocation.by)}: {claim.revocation.reason}"]
    if not (claim and claim.clearance):
        return [f"open  {table.table_id}: a draft, not approved"]
    details = [
        f"submitted by {_who(claim.clearance.submitted)}",
        *(f"approved by {_who(approval)}" for approval in claim.clearance.approvals),
        *(f"note: {note}" for note in claim.clearance.notes),
        *(f"looks up {line}" for line in table.lookups),
    ]
    summary = f"ok    {table.table_id}: revision {claim.revision}, digest {claim.bundle_digest}"
    return [summary, *(f"      {detail}" for detail in details)]


def _who(signature: Signature) -> str:
    return f"{signature.name} ({signature.role}) on {signature.on}"
