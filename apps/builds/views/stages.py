"""The stages on the Build overview. The first stage that has an action is the next thing to do."""

from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.urls import reverse

from apps.builds import sandbox
from apps.builds.build import Build
from seshat_engine.exports.attestation import file_hash


@dataclass(frozen=True)
class StageAction:
    label: str
    url: str
    starts_work: bool = False  # a button for analysts, and not a link


@dataclass(frozen=True)
class BuildStage:
    title: str
    url: str
    state: str
    note: str
    action: StageAction | None = None


def stages_of(build: Build) -> list[BuildStage]:
    return [stage(build) for stage in (_checkpoint, _tests, _rehearsal, _drafts, _reconciliation)]


def _url(build: Build, name: str, *arguments: object) -> str:
    return reverse(f"builds:{name}", args=[build.table.pk, *arguments])


def _export_url(build: Build) -> str:
    return reverse("exports:table", args=[build.table.pk])


def _is_in_git(build: Build, *texts: str) -> bool:
    hashes = {file_hash(text) for text in texts}
    exported = build.table.exports.filter(submission=build.submission).values_list("written", flat=True)
    return any(hashes <= set(written.values()) for written in exported)


def _checkpoint(build: Build) -> BuildStage:
    title, url = "Checkpoint", _url(build, "checkpoint")
    if build.collision_check is None:
        note = "See whether the new tables would take the place of any that exist."
        return BuildStage(title, url, "pending", note, StageAction("Look for collisions", _url(build, "look"), True))
    if count := len(build.open_collisions):
        note = f"{count} of the new tables {pluralize(count, 'has a name that is,have names that are')} taken."
        return BuildStage(title, url, "open", note, StageAction("Answer the checkpoint", url))
    chosen = {"replace": "They are replaced.", "supersede": "They are superseded.", "alongside": "Built alongside."}
    note = f"Some names are taken. {chosen[build.options.collision]}" if build.collisions else "Nothing collides."
    caveat = "" if build.collision_check.connection else " No warehouse was looked at."
    return BuildStage(title, url, "done", note + caveat)


def _tests(build: Build) -> BuildStage:
    title, url, total = "Tests", _url(build, "tests"), len(build.tests)
    if red := build.failing_tests:
        note = f"{len(red)} of {total} failing. No SQL is built until the map or the test is mended."
        return BuildStage(
            title, url, "failed", note, StageAction(f"Open {red[0]}", _url(build, "test", red[0].version.number))
        )
    if due := build.due_tests:
        note = f"{len(due)} of {total} not yet run on these drafts."
        return BuildStage(title, url, "pending", note, StageAction("Run the tests", _url(build, "run_tests"), True))
    if total:
        return BuildStage(title, url, "passed", f"{total} of {total} passing.")
    return BuildStage(title, url, "optional", "There are none yet. A test pins what a few rows must become.")


def _rehearsal(build: Build) -> BuildStage:
    title, url, last = "Rehearsal", _url(build, "rehearsal"), build.rehearsal
    if last and last.state == "passed":
        return BuildStage(title, url, "passed", "The drafts gave the dry run's numbers on every row of the snapshot.")
    if last and last.state == "failed":
        action = StageAction("See which check failed", url)
        return BuildStage(title, url, "failed", "A quality check did not pass.", action)
    if not sandbox.exists():
        return BuildStage(title, url, "stale" if last else "pending", sandbox.NOT_CONFIGURED)
    start = StageAction("Rehearse the drafts", _url(build, "rehearse"), True)
    if last:
        return BuildStage(title, url, "stale", " ".join(last.stale_reasons), start)
    return BuildStage(title, url, "pending", "Run the drafts on the approved snapshot, in a throwaway database.", start)


def _drafts(build: Build) -> BuildStage:
    title, url = "Drafts", _url(build, "drafts")
    if build.why_no_sql:
        return BuildStage(title, url, "waiting", "They follow the checkpoint and the tests.")
    if _is_in_git(build, build.drafts.silver_sql, build.drafts.gold_sql):
        return BuildStage(title, url, "done", "Exported to git, for your team to deploy.")
    export = StageAction("Export the drafts", f"{_export_url(build)}?include=sql")
    return BuildStage(title, url, "ready", "Migrations and a dbt project, for your team to deploy.", export)


def _reconciliation(build: Build) -> BuildStage:
    title, url, last = "Reconciliation", _url(build, "reconciliation"), build.last_reconciliation
    if last is None:
        note = "Once the drafts are deployed, compare bronze, silver and gold in the warehouse."
        return BuildStage(title, url, "pending", note, StageAction("Reconcile", url))
    if last.is_stale:
        note = "The drafts have changed since the warehouse was read. Deploy them first."
        return BuildStage(title, url, "stale", note, StageAction("Reconcile again", url))
    gaps = f"{len(last.measured.gaps)} gap{pluralize(last.measured.gaps)} in the warehouse."
    note = "Bronze, silver and gold agree." if last.state == "matched" else gaps
    if not last.is_settled:
        label = "Read the explanation" if last.explanation else "See the gaps"
        return BuildStage(title, url, last.state, note, StageAction(label, url))
    if _is_in_git(build, last.report):
        return BuildStage(title, url, last.state, f"{note} The report is in git.")
    return BuildStage(title, url, last.state, note, StageAction("Export the report", _export_url(build)))
