from apps.chain.services.option_trials import OptionTrials
from apps.jobs.runner import JobAttempt, handles
from apps.questions import evidence_store
from apps.sources.models import Table
from apps.workflow.state import TableState
from seshat_engine.dryrun import dry_run
from seshat_engine.dryrun.option_effects import gather


@handles("readings")
def run_option_trials(attempt: JobAttempt) -> None:
    """Measures and stores each question's evidence in turn. Stops if the map gets a new revision."""
    with Table.locked(attempt.job.table_id) as table:
        state = TableState(table)
        option_trials = OptionTrials(state)
        snapshot, key, untried = state.draft.run.snapshot, option_trials.key, option_trials.untried
    if snapshot is None or key is None or key != attempt.job.arguments["key"]:
        return
    rows, source_map, masked = snapshot.open(), state.draft.source_map, state.masked
    outcome = state.outcome or dry_run(rows, source_map, masked=masked, progress=attempt)
    for done, item in enumerate(untried):
        attempt.report("Trying each reading", done, len(untried))
        if table.revisions.filter(number__gt=state.draft.revision.number).exists():
            return
        assert item.raised, "only the engine's questions have readings"
        evidence_store.store(
            item.question, snapshot, key, gather(rows, source_map, outcome, item.raised, masked, option_trials.headline)
        )
