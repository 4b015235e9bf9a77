"""A rehearsal: the drafts, run on the approved snapshot, must give the dry run's numbers."""

import secrets
from collections.abc import Sequence

from seshat_engine.progress import SILENT, Progress
from seshat_engine.record import Record
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql import migrations
from seshat_engine.sql.drafts import ApprovedRows, Drafts
from seshat_engine.sql.rehearsal import quality, receipts
from seshat_engine.sql.rehearsal.looked_up import build_looked_up
from seshat_engine.sql.rehearsal.quality import Check, Layer
from seshat_engine.sql.rehearsal.sandbox import Sandbox, sandbox


class Rehearsal(Record):
    checks: list[Check]
    receipt: receipts.RunReceipt

    @property
    def passed(self) -> bool:
        return self.receipt.passed


def rehearse(
    sandbox_url: str,
    drafts: Drafts,
    snapshot: SnapshotFile,
    progress: Progress = SILENT,
    *,
    first: Sequence[ApprovedRows] = (),
) -> Rehearsal:
    """`first` has every table that the map reaches, each after those that it looks up."""
    blueprint = drafts.blueprint
    with sandbox(sandbox_url, progress) as db:
        db.set_hash_key(secrets.token_hex(32))
        build_looked_up(db, first, blueprint, progress)
        db.load_bronze(blueprint, snapshot, progress)
        checks = _build(db, drafts, "silver", [drafts.silver_sql], progress)
        if any(check.is_fault for check in checks):
            checks += quality.skipped_checks("gold")
        else:
            scripts = [*migrations.stand_ins_for_shared(blueprint), drafts.gold_sql]
            checks += _build(db, drafts, "gold", scripts, progress)
    expected = {
        one.code: {"state": "passed" if one.is_fault else one.state, **{f.label: f.expected for f in one.figures}}
        for one in checks
    }
    actual = {one.code: {"state": one.state, **{f.label: f.actual for f in one.figures}} for one in checks}
    receipt = receipts.issue("rehearsal", drafts, snapshot.fingerprint, db.version, expected, actual)
    return Rehearsal(checks=checks, receipt=receipt)


def _build(db: Sandbox, drafts: Drafts, layer: Layer, scripts: list[str], progress: Progress) -> list[Check]:
    progress.report(f"Building {layer}")
    if failure := db.run(scripts):
        return quality.skipped_checks(layer, failure)
    progress.report(f"Checking {layer}")
    return quality.run_checks(db, drafts.blueprint, layer)
