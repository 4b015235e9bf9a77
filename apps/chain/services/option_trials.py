"""Measures the effect of each question's options. Opening the questions page starts it, so edits stay quick."""

from dataclasses import dataclass
from functools import cached_property

from apps.accounts.models import User
from apps.jobs import services as jobs
from apps.jobs.models import Job, Queue
from apps.metrics.summary import headline_column
from apps.questions import evidence_store
from apps.questions.question_list import QuestionItem
from apps.sources.models import Snapshot, Table
from apps.workflow.state import TableState
from seshat_engine.dryrun.option_effects import EVIDENCE_VERSION, QuestionEvidence, Trials
from seshat_engine.fingerprints import fingerprint


@dataclass(frozen=True)
class OptionTrials:
    state: TableState

    @cached_property
    def headline(self) -> str:
        return headline_column(self.state.table)

    @cached_property
    def looked_up(self) -> list[Snapshot]:
        """The other tables' rows, which the evidence can quote."""
        runs = [other.draft.run for other in self.state.looked_up.values() if other.is_profiled]
        return [run.snapshot for run in runs if run.snapshot and not run.snapshot.is_gone]

    @cached_property
    def key(self) -> str | None:
        """A fingerprint of all that the evidence depends on. None if there are no rows to measure."""
        if self.state.is_destroyed:
            return None
        # What was chosen before decides which options there are.
        options = [[one.label for one in item.raised.options] for item in self.state.questions.items if item.raised]
        measured = [EVIDENCE_VERSION, self.state.dry_run_key, self.headline, options]
        measured += [str(snapshot.pk) for snapshot in self.looked_up]  # the same rows, read again, have another key
        return self.state.dry_run_key and fingerprint(measured)

    @cached_property
    def evidence(self) -> dict[int, QuestionEvidence]:
        snapshot, key = self.state.draft.run.snapshot, self.key
        return evidence_store.stored(snapshot, self.looked_up, key) if snapshot and key else {}

    @cached_property
    def untried(self) -> list[QuestionItem]:
        """The questions that have no evidence yet, the open ones first."""
        if self.key is None:
            return []
        items = [item for item in self.state.questions.items if item.raised and item.question.pk not in self.evidence]
        return sorted(items, key=lambda item: item.status != "open")

    @cached_property
    def job(self) -> Job | None:
        tried = Job.objects.filter(table_id=self.state.table.pk, kind="readings")
        return tried.filter(arguments__key=self.key).last()

    @property
    def is_under_way(self) -> bool:
        return self.job is not None and not self.job.is_finished

    def measure(self, item: QuestionItem, trials: Trials) -> QuestionEvidence:
        assert item.raised, "only the engine's questions have readings"
        # Choosing an option of a ruling masks its column again, whatever was ruled before.
        own = {item.question.column} if item.is_ruling else set()
        return trials.gather(item.raised, lambda source_map: self.state.questions.masked_under(source_map) | own)


def queue_option_trials(table_id: str, *, actor: User) -> None:
    with Table.locked(table_id) as table:
        option_trials = OptionTrials(TableState(table))
        if option_trials.untried and not option_trials.is_under_way:
            # Not on the quick queue, where it would delay dry runs.
            jobs.enqueue("readings", table_id=table_id, actor=actor, queue=Queue.LONG, key=option_trials.key)
