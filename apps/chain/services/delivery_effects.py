"""What a delivery would do to its table, measured on all rows before anyone confirms it."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from apps.chain.services import holds
from apps.chain.services.delivering import DeliveryChoices
from apps.core.errors import Refused
from apps.feeds.judging import verdict_on
from apps.feeds.personal_data import findings_on
from apps.jobs import services as jobs
from apps.jobs.models import Job, State
from apps.sources.folding import source_of
from apps.sources.models import Delivery, Mode
from apps.sources.readings import rows_of
from apps.workflow.state import TableState
from seshat_engine.arrivals.verdict import DataVerdict
from seshat_engine.dryrun.periods import DayReading
from seshat_engine.errors import InputError
from seshat_engine.fingerprints import fingerprint
from seshat_engine.plurals import counted
from seshat_engine.progress import Progress
from seshat_engine.readers.folding import FoldedFiles, match_names
from seshat_engine.readers.stored_files import StoredFile, fold_stored
from seshat_engine.record import Record
from seshat_engine.snapshot import temporary_snapshot

EFFECT_JOB = "delivery_trial"


class DeliveryEffect(Record):
    key: str  # a fingerprint of what it was measured on
    problem: str = ""
    rows: int = 0  # in the delivery
    replaced_rows: int = 0
    period: tuple[date, date] | None = None
    verdict: DataVerdict | None = None


@dataclass(frozen=True)
class DeliveryTrial:
    state: TableState
    delivery: Delivery
    choices: DeliveryChoices

    @cached_property
    def key(self) -> str:
        draft, options = self.state.draft, [one.read_options for one in self.delivery.uploads.all()]
        return fingerprint(
            [self.choices.to_plain(), options, draft.run.pk, draft.revision.number, sorted(self.state.masked)]
        )

    @cached_property
    def effect(self) -> DeliveryEffect | None:
        """None until a worker has measured it."""
        is_current = self.delivery.effect.get("key") == self.key
        return DeliveryEffect.model_validate(self.delivery.effect) if is_current else None

    @cached_property
    def job(self) -> Job:
        """Queues the measuring if need be. It comes after any earlier delivery has been taken in."""
        if profile := next((job for job in self.state.unfinished_jobs if job.kind == "profile"), None):
            return profile
        arguments: dict[str, Any] = {"delivery": str(self.delivery.pk), "key": self.key}
        same = Job.objects.filter(table_id=self.state.table.pk, kind=EFFECT_JOB, arguments=arguments)
        return same.exclude(state=State.DONE).last() or jobs.enqueue(
            EFFECT_JOB, table_id=self.state.table.pk, actor=self.delivery.uploaded_by, **arguments
        )

    @property
    def advice(self) -> str:
        """Another choice, where the measured figures speak for it."""
        if not (self.effect and (verdict := self.effect.verdict) and verdict.before) or self.delivery.corrects_id:
            return ""
        held, new, overlap = verdict.before, verdict.added, verdict.overlap
        if self.choices.mode == Mode.REPLACE:
            is_later = held.last_day and new.first_day and new.first_day > held.last_day
            return "All its dates come after the table's, so “Add rows” may be what you want." if is_later else ""
        if self.effect.period:
            return self._advice_on_period(self.effect, verdict, *self.effect.period)
        if not (met := max(overlap.keys, overlap.repeated_rows)):
            return ""
        is_whole = met * 2 > held.silver_rows or not overlap.on_held_days
        advice = f"The table has {met:,} of them already, so “{'Replace all' if is_whole else 'Replace a period'}”"
        return f"{advice} may be what you want. {'' if is_whole else self._advice_on_names}"

    def _advice_on_period(self, effect: DeliveryEffect, verdict: DataVerdict, first: date, last: date) -> str:
        if self.choices.only_same_files:
            return "" if effect.replaced_rows else "No earlier file of the same name has rows on these days."
        if effect.replaced_rows > 2 * effect.rows and self._advice_on_names:
            return self._advice_on_names
        months = (one for one in verdict.months if first.replace(day=1) <= one.month <= last)
        if (staying := sum(one.rows_after for one in months) - verdict.added.silver_rows) <= 0:
            return ""
        return (
            f"Outside these days, the table keeps {counted(staying)} of the same months. "
            "If whole months were sent again, give their first and last day."
        )

    @cached_property
    def _advice_on_names(self) -> str:
        names = {upload.name for upload in self.delivery.uploads.all()}
        held = [part.name.rpartition("/")[2] for part in self.state.draft.run.counts.parts]
        is_one_of_many = not names.isdisjoint(held) and not names.issuperset(held)
        return "If it is one store of several, tick “Only in earlier files of the same name”." if is_one_of_many else ""

    def measure(self, progress: Progress) -> DeliveryEffect:
        try:
            return self._measured(progress)
        except (InputError, Refused) as problem:  # a job's error is seen by others, and these files are not yet
            return DeliveryEffect(key=self.key, problem=str(problem))

    def _measured(self, progress: Progress) -> DeliveryEffect:
        choices, fit = self.choices, self.choices.fit(self.state, self.delivery)
        files = [StoredFile(rows_of(upload, progress), 1) for upload in fit.uploads]
        fit.check()
        # The map knows a renamed column by its old name until the delivery is confirmed.
        renames = [*fit.renames, *((new, old) for old, new in choices.new_names.items())]
        period = None
        if fit.placed.mode == Mode.PERIOD and not self.delivery.corrects:
            first, last = choices.first, choices.last
            if not (first and last):
                own = _span(choices.day_reading(self.state), fold_stored(files, renames=renames), progress)
                first, last = first or own[0], last or own[1]
            period, choices = (first, last), choices.model_copy(update={"first": first, "last": last})
            fit.placed.period = choices.period(self.state, self.delivery).to_plain()
        rows = sum(file.rows.row_count for file in files)
        with temporary_snapshot(source_of(fit.holdings.including(fit.placed), renames, progress), progress) as after:
            is_added = fit.placed.mode != Mode.REPLACE and not self.delivery.corrects
            kept = after.row_count - rows
            verdict = verdict_on(self.state, after, added_from=kept if is_added else None, progress=progress)
        if verdict:
            held = holds.find_in_added_rows(self.state, fold_stored(files, renames=renames), {}, progress).reasons
            verdict = verdict.with_findings([*findings_on(held, self.state.draft.source_map), *verdict.findings])
        replaced = 0 if self.delivery.corrects else (self.state.draft.run.counts.row_count or 0) - kept
        return DeliveryEffect(key=self.key, rows=rows, replaced_rows=replaced, period=period, verdict=verdict)


def _span(reading: DayReading, files: FoldedFiles, progress: Progress) -> tuple[date, date]:
    [name], ends = match_names([reading.column], files.names), []
    for batch in files.batches(progress) if name in files.names else ():
        days = reading.days_of(batch.column(files.names.index(name)))
        if len(days := days[~np.isnat(days)]):
            ends += [days.min().item(), days.max().item()]
    if not ends:
        raise InputError(
            f"No row has a date in {reading.column}, so the period is not known. Give its first and last day."
        )
    return min(ends), max(ends)
