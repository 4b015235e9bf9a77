"""Data that was confirmed and is not in the table. No verdict can speak of it, so it is told of here."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Exists, OuterRef, Q

from apps.jobs.models import Job, State
from apps.sources.models import DESTROYED, Delivery, Mode, Table


@dataclass(frozen=True)
class MissingData:
    table: Table

    @cached_property
    def unread(self) -> list[Delivery]:
        """Those that could not be read, until one is taken back, corrected, sent again by name, or all is replaced."""
        confirmed = Delivery.objects.filter(meant_for=self.table, number__gte=self.table.first_delivery)
        failed = confirmed.filter(taken_back_at=None).exclude(failure__in=["", DESTROYED])
        if not (self.table.delivery_id and failed.exists()):  # every edit asks, and the next query is slow to build
            return []
        is_again = Q(mode=Mode.REPLACE) | Q(uploads__name=OuterRef("uploads__name"))
        mends = Q(number=OuterRef("number")) | (Q(number__gt=OuterRef("number"), taken_back_at=None) & is_again)
        return list(failed.filter(~Exists(confirmed.filter(mends, failure=""))).order_by("number").distinct("number"))

    @cached_property
    def stopped_job(self) -> Job | None:
        """The last profile, if it was to take a change of the deliveries in and did not."""
        job = Job.objects.filter(table_id=self.table.pk, kind="profile").last() if self.table.delivery_id else None
        if job is None or job.state not in (State.FAILED, State.CANCELLED):
            return None
        if self.table.delivery and self.table.delivery.is_destroyed:
            return None
        was_unread = Delivery.objects.filter(pk=job.arguments.get("delivery")).exclude(failure="").exists()
        return None if was_unread else job

    def __bool__(self) -> bool:
        return bool(self.unread or self.stopped_job)
