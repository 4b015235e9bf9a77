"""Receipts that record a sandbox run's inputs and results. A receipt is stale once any input has changed."""

import tomllib
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from seshat_engine.fingerprints import fingerprint as fingerprint_of
from seshat_engine.record import Record, added_later
from seshat_engine.sql.drafts import Drafts

Kind = Literal["rehearsal", "scenario", "transform_test"]


class RunReceipt(Record):
    kind: Kind
    revision: int
    digest: str
    sql_hash: str
    fingerprint: str  # of the snapshot, or of the test's rows
    looked_up: dict[str, str] = added_later({})  # in a rehearsal, the digest in force of each table that is reached
    engines: dict[str, str]
    app_version: str
    expected: Any
    actual: Any
    evidence_hash: str  # of all the above

    @property
    def passed(self) -> bool:
        return bool(self.expected == self.actual)


def issue(
    kind: Kind, drafts: Drafts, fingerprint: str, postgresql: str, expected: object, actual: object
) -> RunReceipt:
    facts = _run_inputs(drafts, fingerprint, postgresql) | {"kind": kind, "expected": expected, "actual": actual}
    if kind != "transform_test" and (digests := _looked_up(drafts)):
        facts["looked_up"] = digests
    return RunReceipt(**facts, evidence_hash=fingerprint_of(facts))


def stale_reasons(receipt: RunReceipt, drafts: Drafts, fingerprint: str, postgresql: str | None = None) -> list[str]:
    """Without `postgresql`, the sandbox's version is taken to be the same."""
    recorded = receipt.to_plain()
    now = _run_inputs(drafts, fingerprint, postgresql or receipt.engines.get("postgresql", ""))
    now["evidence_hash"] = fingerprint_of({key: value for key, value in recorded.items() if key != "evidence_hash"})
    rows = "The test's rows have" if receipt.kind == "transform_test" else "The snapshot has"
    reasons = {
        "revision": "The map has another revision.",
        "digest": "The approval is of another digest.",
        "sql_hash": "The SQL has changed.",
        "fingerprint": f"{rows} changed.",
        "engines": "PostgreSQL or DuckDB has another version.",
        "app_version": "Seshat Web has another version.",
        "evidence_hash": "The receipt does not match its evidence hash.",
    }
    digests = _looked_up(drafts)
    return [reason for key, reason in reasons.items() if recorded[key] != now[key]] + [
        f"{table}, which is looked up, has another approval."
        for table, digest in receipt.looked_up.items()
        if digests.get(table, digest) != digest
    ]


def receipt_state(
    receipt: RunReceipt, drafts: Drafts, fingerprint: str, postgresql: str | None = None
) -> Literal["passed", "failed", "stale"]:
    if stale_reasons(receipt, drafts, fingerprint, postgresql):
        return "stale"
    return "passed" if receipt.passed else "failed"


def _looked_up(drafts: Drafts) -> dict[str, str]:
    return {table: other.digest for table, other in drafts.blueprint.options.looked_up.items()}


def _run_inputs(drafts: Drafts, fingerprint: str, postgresql: str) -> dict[str, Any]:
    return {
        "revision": drafts.blueprint.revision,
        "digest": drafts.blueprint.digest,
        "sql_hash": drafts.sql_hash,
        "fingerprint": fingerprint,
        "engines": {"duckdb": metadata.version("duckdb"), "postgresql": postgresql},
        "app_version": _app_version(),
    }


@cache
def _app_version() -> str:
    try:
        return metadata.version("seshat-web")
    except metadata.PackageNotFoundError:  # a checkout
        project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text(encoding="utf-8"))
        return str(project["project"]["version"])
