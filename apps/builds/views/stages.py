"""The stages on the Build overview. The first stage that has an action is the next thing to do."""

from collections import Counter
from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.urls import reverse

from apps.builds import sandbox, states
from apps.builds.build import Build
from apps.jobs.models import Job
from apps.workflow.registry import all_hooks
from apps.workflow.state import TableState
from seshat_engine.exports.attestation import file_hash
from seshat_engine.plurals import counted, join_names
from seshat_engine.sql.incremental.choice import candidates, refusals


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
    return [stage(build) for stage in (_checkpoint, _tests, _incremental, _rehearsal, _drafts, _reconciliation)]


def _url(build: Build, name: str, *arguments: object) -> str:
    return reverse(f"builds:{name}", args=[build.table.pk, *arguments])


def _export_url(build: Build) -> str:
    return reverse("exports:table", args=[build.table.pk])


def _is_in_git(build: Build, *texts: str) -> bool:
    hashes = {file_hash(text) for text in texts}
    return any(hashes <= held for app in all_hooks() for held in app.files_in_git(TableState(build.table)))


def _what_happened(job: Job) -> str:
    return f"The last attempt failed. {job.error}" if job.error else "The last attempt was cancelled."


def _checkpoint(build: Build) -> BuildStage:
    title, url, state = "Checkpoint", _url(build, "checkpoint"), states.checkpoint_state(build)
    if build.collision_check is None or state.job:
        note = "See whether the new tables would take the place of any that exist."
        look = StageAction("Look for collisions", _url(build, "look"), True)
        # An upload has no warehouse of its own, so a person has to name one.
        action = look if build.snapshot.connection else StageAction("Say where it will be deployed", url)
        return BuildStage(title, url, state.name, _what_happened(state.job) if state.job else note, action)
    if count := len(build.open_collisions):
        note = f"{count} of the new tables {pluralize(count, 'has a name that is,have names that are')} taken."
        return BuildStage(title, url, "open", note, StageAction("Answer the checkpoint", url))
    if build.sharing_fault:
        return BuildStage(title, url, "open", build.sharing_fault, StageAction("Open the checkpoint", url))
    if (where := build.collision_check.connection) is None:
        note = "No warehouse was looked at. The drafts stop at a table that nobody gave up, and change nothing."
        return BuildStage(title, url, "not_checked", f"{note} {_what_happens_to_collisions(build)}".strip())
    return BuildStage(title, url, "done", _what_happens_to_collisions(build) or f"Nothing collides in {where}.")


def _what_happens_to_collisions(build: Build) -> str:
    choice, own = build.options.collision, {table.label for table in build.blueprint.claimed}
    taken = ", ".join(label for label, builders in build.options.replaces.items() if builders and label in own)
    sentences = [
        "Built alongside." if choice == "alongside" else "",
        f"The drafts {'supersede' if choice == 'supersede' else 'replace'} {taken}." if taken else "",
        f"Shared with another map: {', '.join(build.options.shared)}." if build.options.shared else "",
    ]
    return " ".join(filter(None, sentences))


def _tests(build: Build) -> BuildStage:
    title, url, total = "Tests", _url(build, "tests"), len(build.tests)
    if red := build.failing_tests:
        note = f"{len(red)} of {total} failing. No SQL is built until the map or the test is mended."
        return BuildStage(
            title, url, "failed", note, StageAction(f"Open {red[0]}", _url(build, "test", red[0].version.number))
        )
    if due := build.due_tests:
        note = f"{len(due)} of {total} not yet run on these drafts."
        state = states.due_tests_state(build)
        note += f" {_what_happened(state.job)}" if state.job else ""
        return BuildStage(title, url, state.name, note, StageAction("Run the tests", _url(build, "run_tests"), True))
    if total:
        return BuildStage(title, url, "passed", f"{total} of {total} passing.")
    return BuildStage(title, url, "optional", "There are none yet. A test pins what a few rows must become.")


def _incremental(build: Build) -> BuildStage:
    title, url, state = "Incremental build", _url(build, "incremental"), states.incremental_state(build)
    if state == "drafted":
        return BuildStage(title, url, state, f"It goes by {build.options.incremental_by}.")
    if state == "optional":
        note = f"This map allows one, by {candidates(build.blueprint)[0].column}. It works out only what has changed."
        return BuildStage(title, url, state, note)
    action = StageAction("Choose again", url) if state == "open" else None
    return BuildStage(title, url, state, refusals(build.blueprint)[0], action)


def _rehearsal(build: Build) -> BuildStage:
    title, url, last = "Rehearsal", _url(build, "rehearsal"), build.rehearsal
    if last and last.state == "passed":
        count = Counter(check.state for check in last.checks)
        note = f"{counted(count['passed'], 'check')} passed, on every row of the snapshot."
        note += f" Not applicable: {count['not_applicable']}." if count["not_applicable"] else ""
        if passed := [one.title.lower() for one in last.scenarios if one.state == "passed"]:
            note += f" The incremental build ended where a full one does after {join_names(passed)}."
        if not_shown := [one.title.lower() for one in last.scenarios if one.state == "not_shown"]:
            note += f" Not shown for the incremental build: {join_names(not_shown)}."
        return BuildStage(title, url, "passed", note)
    if last and last.state == "failed":
        action = StageAction("See which check failed", url)
        failed = [one.title.lower() for one in last.scenarios if one.state == "failed"]
        note = (
            f"The incremental build failed after {join_names(failed)}." if failed else "A quality check did not pass."
        )
        return BuildStage(title, url, "failed", note, action)
    if not sandbox.exists():
        return BuildStage(title, url, "stale" if last else "pending", sandbox.NOT_CONFIGURED)
    start = StageAction("Rehearse the drafts", _url(build, "rehearse"), True)
    if job := states.rehearsal_state(build).job:
        return BuildStage(title, url, job.state, _what_happened(job), start)
    if last:
        return BuildStage(title, url, "stale", " ".join(last.stale_reasons), start)
    return BuildStage(title, url, "pending", "Run the drafts on the approved snapshot, in a throwaway database.", start)


def _drafts(build: Build) -> BuildStage:
    title, url = "Drafts", _url(build, "drafts")
    if build.why_no_sql:
        return BuildStage(title, url, "waiting", "They follow the checkpoint and the tests.")
    drafts = build.drafts
    if _is_in_git(build, *filter(None, [drafts.silver_sql, drafts.gold_sql, drafts.incremental_sql])):
        return BuildStage(title, url, "done", "Exported to git, for your team to deploy.")
    export = StageAction("Export the drafts", f"{_export_url(build)}?include=sql")
    scripts = "Migrations, an incremental build" if drafts.incremental_sql else "Migrations"
    return BuildStage(title, url, "ready", f"{scripts} and a dbt project, for your team to deploy.", export)


def _reconciliation(build: Build) -> BuildStage:
    title, url, last = "Reconciliation", _url(build, "reconciliation"), build.last_reconciliation
    if job := states.reconciliation_state(build).job:
        return BuildStage(title, url, job.state, _what_happened(job), StageAction("Reconcile again", url))
    if last is None:
        note = "Once the drafts are deployed, compare bronze, silver and gold in the warehouse."
        return BuildStage(title, url, "pending", note, StageAction("Reconcile", url))
    if last.is_stale:
        return BuildStage(title, url, "stale", last.stale_reason, StageAction("Reconcile again", url))
    found = last.measured
    result = counted(len(found.gaps), "gap") if found.gaps else f"{found.layers} agree"
    note = f"{result} in {last.finding.reconciliation.connection}, with {found.tolerance_in_words}."
    if not last.is_settled:
        label = "Read the explanation" if last.explanation else "See the gaps"
        return BuildStage(title, url, last.state, note, StageAction(label, url))
    if build.has_rows_to_land:
        load = StageAction("Load the new rows", f"{_url(build, 'drafts')}#bronze")
        return BuildStage(title, url, last.state, f"{note} The table has newer rows than that run found.", load)
    if _is_in_git(build, last.report):
        return BuildStage(title, url, last.state, f"{note} The report is in git.")
    return BuildStage(title, url, last.state, note, StageAction("Export the report", _export_url(build)))
