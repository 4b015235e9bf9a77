"""Saves the results of test runs, rehearsals and test proposals. The caller holds the table's lock."""

import json
from collections.abc import Sequence

from apps.accounts.models import User
from apps.audit import services as audit
from apps.builds.build import Build
from apps.builds.models import BuildReceipt, CaseVersion, Proposals
from apps.builds.receipts import JudgedReceipt, SavedTest
from apps.builds.states import rehearsal_state
from seshat_engine.sql.rehearsal.run import Rehearsal
from seshat_engine.sql.rehearsal.test_runner import CaseResult
from seshat_engine.sql.transform_tests import TransformTest


def save_proposals(build: Build, tests: Sequence[TransformTest]) -> None:
    proposals = Proposals(submission=build.submission)
    proposals.seal([test.to_plain() for test in tests], build.snapshot, build.masked)
    proposals.save()


def save_results(build: Build, results: Sequence[tuple[SavedTest, CaseResult]], *, actor: User) -> None:
    BuildReceipt.objects.bulk_create(_receipt(build, result, saved.version, actor) for saved, result in results)
    red = [str(saved) for saved, result in results if not result.passed]
    audit.record(
        "tests.run", actor=actor, subject=build.table, tests=len(results), red=red, sql=build.drafts_under_test.sql_hash
    )


def save_rehearsal(build: Build, rehearsal: Rehearsal, *, actor: User) -> None:
    receipt = _receipt(build, rehearsal, None, actor)
    receipt.save()
    audit.record(
        "drafts.rehearsed",
        actor=actor,
        subject=build.table,
        digest=build.submission.digest,
        result="passed" if rehearsal.passed else "failed",
        evidence=receipt.evidence_hash,
        **{str(one.code): one.state for one in rehearsal.scenarios},
    )


def receipts_json(build: Build) -> str:
    """The exported JSON that says how the drafts were tested and rehearsed. It holds no value from a row."""
    content = {
        "table_id": build.table.pk,
        "revision": build.blueprint.revision,
        "digest": build.submission.digest,
        "sql_hash": build.drafts_under_test.sql_hash,
        "rehearsal": _rehearsal_summary(build),
        "tests": {str(saved): _summary(saved.last_run) for saved in build.tests if saved.last_run},
    }
    return json.dumps(content, indent=2) + "\n"


def _rehearsal_summary(build: Build) -> dict[str, object]:
    last, state = build.rehearsal, rehearsal_state(build)
    if last is None or state.job:
        return {"state": "failed" if state.name == "failed" else "not rehearsed"}
    summary = _summary(last) | {"checks": {check.code: check.state for check in last.checks}}
    scenarios = {one.code: one.receipt.actual | {"evidence_hash": one.receipt.evidence_hash} for one in last.scenarios}
    return summary | ({"incremental": scenarios} if scenarios else {})


def _summary(run: JudgedReceipt) -> dict[str, object]:
    inputs = run.result.receipt.to_plain()
    return {"state": run.state} | {name: one for name, one in inputs.items() if name not in ("expected", "actual")}


def _receipt(build: Build, result: Rehearsal | CaseResult, version: CaseVersion | None, actor: User) -> BuildReceipt:
    receipt = BuildReceipt(
        submission=build.submission, case=version, evidence_hash=result.receipt.evidence_hash, run_by=actor
    )
    receipt.seal(result.to_plain(), build.snapshot, build.masked)
    return receipt
