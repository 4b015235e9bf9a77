"""A table's next delivery: confirming it, letting a routine one in, and taking one back."""

from collections.abc import Collection
from datetime import date
from typing import Self

from django.db import transaction
from django.utils import timezone

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.chain.services import renames, tables
from apps.chain.services.delivery_fit import DeliveryFit, read_small_files
from apps.core.errors import Conflict, Invalid
from apps.jobs.models import Job
from apps.sources import deliveries
from apps.sources.holdings import Holdings, point_at_newest
from apps.sources.models import Delivery, Mode
from apps.sources.readings import reading_of, rows_of
from apps.sources.repeats import repeats_in
from apps.workflow.editing import edit_table
from apps.workflow.state import TableState
from seshat_engine.dryrun.periods import DayReading, Period, day_readings
from seshat_engine.readers.folding import fold_headers, own_name
from seshat_engine.record import Record
from seshat_engine.source import DELIVERY_COLUMN, FILE_COLUMN


class DeliveryChoices(Record):
    """What the uploader says that a delivery is to do."""

    mode: Mode = Mode.REPLACE
    period_column: str = ""
    first: date | None = None
    last: date | None = None
    only_same_files: bool = False
    new_names: dict[str, str] = {}  # by old name
    allows_same_rows: bool = False

    @classmethod
    def of(cls, delivery: Delivery) -> Self:
        return cls.model_validate(delivery.choices or {"mode": delivery.mode})

    @property
    def effects(self) -> dict[str, object]:
        """The choices that move a figure."""
        return self.model_dump(mode="json", exclude={"allows_same_rows"})

    def fit(self, state: TableState, delivery: Delivery) -> DeliveryFit:
        return DeliveryFit(state, delivery, self.mode, self.new_names, self.allows_same_rows)

    def day_reading(self, state: TableState) -> DayReading:
        for reading in period_columns(state):
            if self.period_column in ("", reading.column):
                return reading
        raise Invalid("A period goes by a column that the map reads as a date. Choose one, or add the rows instead.")

    def period(self, state: TableState, delivery: Delivery) -> Period:
        reading = self.day_reading(state)
        if not (self.first and self.last and self.first <= self.last):
            raise Invalid("Give the first day of the period, and a last day that is not before it.")
        uploads = delivery.uploads.all() if self.only_same_files else []
        files = [own_name(part.name) for upload in uploads for part in rows_of(upload).info.parts]
        return Period(**reading.model_dump(), first=self.first, last=self.last, files=files)


def period_columns(state: TableState) -> list[DayReading]:
    if not state.is_profiled:
        return []
    readings = day_readings(state.draft.source_map, list(state.draft.run.counts.by_name))
    return [reading for reading in readings if reading.column not in state.masked]


def likely_mode(delivery: Delivery) -> Mode:
    """What the table's last delivery did. A second file under the first one's name is most likely a newer copy."""
    holdings = Holdings(delivery.meant_for) if delivery.meant_for else None
    if holdings is None or not holdings.held:
        return Mode.REPLACE
    if len(holdings.held) > 1:
        return Mode.APPEND
    is_namesake = {one.name for one in delivery.uploads.all()} & {one.name for one in holdings.uploads}
    return Mode.REPLACE if is_namesake or len([one for one in holdings.all if not one.failure]) > 1 else Mode.APPEND


@transaction.atomic
def confirm(table_id: str, delivery: Delivery, choices: DeliveryChoices | None = None, *, actor: User) -> Job:
    """Without `choices`, the delivery does what it was uploaded to do."""
    choices = choices or DeliveryChoices(mode=Mode(delivery.mode))
    actor.require(Role.ANALYST, to="say how a file is read")
    actor.require_in_person(to="confirm how a file is read")
    with edit_table(table_id) as state:
        deliveries.lock_unconfirmed(delivery, actor)
        fit = choices.fit(state, delivery)
        fit.check()
        if fit.placed.mode == Mode.PERIOD and not delivery.corrects:
            fit.placed.period = choices.period(state, delivery).to_plain()
        deliveries.confirm(delivery, actor=actor)
        job = _take_in(fit, actor)
    if choices.new_names:
        renames.declare(table_id, choices.new_names, actor=actor)
    return job


def append_if_routine(delivery: Delivery, *, actor: User) -> Job | str:
    """Adds files that read just as the confirmed ones did. For any others, it says why they wait for a person.

    Files that the table holds already are refused and deleted.
    """
    assert delivery.meant_for_id, "only a table that exists has confirmed files"
    try:
        read_small_files(delivery.uploads.all())  # before the lock is taken
        with edit_table(delivery.meant_for_id) as state:
            fit = DeliveryFit(state, delivery, Mode.APPEND)
            if fit.why_not_routine:
                return fit.why_not_routine
            model = fit.read_like(fit.uploads[0])
            assert model, "a routine file reads like a confirmed one"
            deliveries.confirm(delivery, actor=actor, read_as=model.delivery.read_as or model.delivery)
            return _take_in(fit, actor)
    except Conflict:
        deliveries.discard(delivery, actor=actor)
        raise


def take_back(table_id: str, number: int, *, actor: User) -> Job:
    """Its rows leave the table, and any that it replaced return. Its files stay, for the snapshots that have them."""
    actor.require(Role.ANALYST, to="take a delivery back")
    with edit_table(table_id) as state:
        holdings = Holdings(state.table)
        delivery = holdings.numbered(number)
        if delivery is None:
            raise Conflict(f"{state.table} has no delivery {number}.")
        if objection := objection_to_taking_back(delivery, holdings):
            raise Conflict(objection)
        Delivery.objects.filter(pk=delivery.pk).update(taken_back_by=actor, taken_back_at=timezone.now())
        point_at_newest(state.table)
        audit.record("delivery.taken_back", actor=actor, subject=state.table, delivery=number)
        return tables.queue_profile(table_id, actor=actor)


def objection_to_taking_back(delivery: Delivery, holdings: Holdings) -> str:
    if (status := holdings.status_of(delivery)) not in ("held", "not read"):
        return f"The table does not hold delivery {delivery.number}: it was {status}."
    remaining = holdings.without(delivery)
    if not remaining.held:
        return "No rows would be left. Replace all with the right file instead, or remove or archive the table."
    if status == "held" and delivery.mode == Mode.REPLACE and (repeat := next(repeats_in(remaining), None)):
        number = repeat.delivery.number
        return f"With the earlier deliveries back, {repeat.file} would count twice. Take back delivery {number} first."
    return ""


def set_added_columns(table_id: str, names: Collection[str], *, actor: User) -> Job | None:
    actor.require(Role.ANALYST, to="change a table's columns")
    with edit_table(table_id) as state:
        table, uploads = state.table, list(Holdings(state.table).uploads)
        if not uploads:
            raise Conflict("Only a table that holds uploaded files can say which file a row came from.")
        if set(names) == set(table.added_columns):
            return None
        fold_headers(((one.name, reading_of(one).header) for one in uploads), list(names))
        table.file_column, table.delivery_column = FILE_COLUMN in names, DELIVERY_COLUMN in names
        table.save(update_fields=["file_column", "delivery_column"])
        audit.record("table.columns_added", actor=actor, subject=table, columns=table.added_columns)
        return tables.queue_profile(table_id, actor=actor)


def _take_in(fit: DeliveryFit, actor: User) -> Job:
    delivery, placed, table = fit.delivery, fit.placed, fit.state.table
    delivery.meant_for, delivery.number, delivery.mode, delivery.period = (
        table,
        placed.number,
        placed.mode,
        placed.period,
    )
    delivery.allows_same_rows = placed.allows_same_rows or bool(fit.repeats)
    delivery.save()
    table.connection, table.schema, table.relation, table.schedule = None, "", "", None
    table.delivery = fit.holdings.including(delivery).held[-1]
    table.save()
    return tables.take_in(fit.state, delivery, actor=actor)
