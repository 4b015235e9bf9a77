"""A rehearsal: the drafts, run on the approved snapshot, must give the dry run's numbers."""

import secrets
from collections.abc import Sequence

from seshat_engine.progress import SILENT, Progress
from seshat_engine.record import Record, added_later
from seshat_engine.snapshot import SnapshotFile
from seshat_engine.sql import migrations
from seshat_engine.sql.drafts import ApprovedRows, Drafts
from seshat_engine.sql.rehearsal import quality, receipts
from seshat_engine.sql.rehearsal.looked_up import build_looked_up
from seshat_engine.sql.rehearsal.quality import Check, Layer
from seshat_engine.sql.rehearsal.sandbox import Sandbox, sandbox
from seshat_engine.sql.rehearsal.scenarios import Scenario, run_scenarios, skipped_scenarios


class Rehearsal(Record):
    checks: list[Check]
    receipt: receipts.RunReceipt
    scenarios: list[Scenario] = added_later([])  # of the incremental build, if one is drafted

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
        scenarios = _scenarios(db, drafts, snapshot.fingerprint, checks, progress) if drafts.incremental_sql else []
    expected = {
        one.code: {"state": "passed" if one.is_fault else one.state, **{f.label: f.expected for f in one.figures}}
        for one in checks
    }
    actual = {one.code: {"state": one.state, **{f.label: f.actual for f in one.figures}} for one in checks}
    for scenario in scenarios:  # one that could not be shown does not pass, but is no fault of the drafts
        actual[scenario.code] = {"state": scenario.state, "evidence_hash": scenario.receipt.evidence_hash}
        expected[scenario.code] = actual[scenario.code] | ({"state": "passed"} if scenario.state == "failed" else {})
    receipt = receipts.issue("rehearsal", drafts, snapshot.fingerprint, db.version, expected, actual)
    return Rehearsal(checks=checks, receipt=receipt, scenarios=scenarios)


def _scenarios(
    db: Sandbox, drafts: Drafts, fingerprint: str, checks: list[Check], progress: Progress
) -> list[Scenario]:
    if any(check.is_fault for check in checks):
        return skipped_scenarios("Not run, because the full build failed a check.", db, drafts, fingerprint)
    if not drafts.blueprint.outcome.silver_rows:
        return skipped_scenarios("No row reaches silver, so there is nothing to change.", db, drafts, fingerprint)
    return run_scenarios(db, drafts, fingerprint, progress)


def _build(db: Sandbox, drafts: Drafts, layer: Layer, scripts: list[str], progress: Progress) -> list[Check]:
    progress.report(f"Building {layer}")
    if failure := db.run(scripts):
        return quality.skipped_checks(layer, failure)
    progress.report(f"Checking {layer}")
    return quality.run_checks(db, drafts.blueprint, layer)
