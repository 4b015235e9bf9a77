"""Which of a table's deliveries make up its rows. It follows from their order, so taking one back loses nothing."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from django.db.models import Prefetch

from apps.sources.models import Delivery, Mode, Table, Upload


class Holdings:
    def __init__(
        self, table: Table, deliveries: Sequence[Delivery] | None = None, *, only: Sequence[int] | None = None
    ) -> None:
        """`only` loads just these numbers. Statuses are right if the last one that replaced all is among them."""
        self.table, self._given, self._only = table, deliveries, only

    @cached_property
    def all(self) -> list[Delivery]:
        """Every confirmed delivery, oldest first. One gives way to a correction of its reading that works."""
        if self._given is not None:
            return list(self._given)
        confirmed = Delivery.objects.filter(meant_for=self.table).exclude(number=None).defer("effect")
        confirmed = confirmed if self._only is None else confirmed.filter(number__in=self._only)
        uploads = Prefetch("uploads", Upload.objects.defer("sealed_reading"))
        by_number: dict[int | None, Delivery] = {}
        for one in confirmed.prefetch_related(uploads).order_by("number", "confirmed_at"):
            if not one.failure or one.number not in by_number or by_number[one.number].failure:
                by_number[one.number] = one
        return list(by_number.values())

    @cached_property
    def in_effect(self) -> list[Delivery]:
        """The last delivery that replaced all, and those after it. What a destroyed one replaced stays replaced."""
        since = (one for one in self.all if (one.number or 0) >= self.table.first_delivery)
        found = [one for one in since if not (one.taken_back_at or one.failure)]
        return found[max((at for at, one in enumerate(found) if one.mode == Mode.REPLACE), default=0) :]

    @cached_property
    def held(self) -> list[Delivery]:
        return [one for one in self.in_effect if not one.is_destroyed]

    @property
    def numbers(self) -> list[int]:
        return [one.number for one in self.held if one.number]

    @property
    def uploads(self) -> Iterator[Upload]:
        return (upload for delivery in self.held for upload in delivery.uploads.all())

    @property
    def next_number(self) -> int:
        return (self.all[-1].number or 0) + 1 if self.all else 1

    @property
    def last(self) -> Delivery | None:
        """The last that was not taken back, even if it could not be read."""
        return next((one for one in reversed(self.all) if not one.taken_back_at), None)

    def numbered(self, number: int) -> Delivery | None:
        return next((one for one in self.all if one.number == number), None)

    def status_of(self, delivery: Delivery) -> str:
        if delivery.is_destroyed:
            return "destroyed"
        if delivery.taken_back_at:
            return "taken back"
        if delivery.failure:
            return "not read"
        return "held" if delivery.pk in self._held_ids else "replaced"

    @cached_property
    def _held_ids(self) -> set[object]:
        return {one.pk for one in self.held}

    def including(self, delivery: Delivery) -> "Holdings":
        """As they would be with this delivery, which has its number. It may take the place of one that it corrects."""
        others = self.without(delivery).all
        return Holdings(self.table, sorted([*others, delivery], key=lambda one: one.number or 0))

    def without(self, delivery: Delivery) -> "Holdings":
        return Holdings(self.table, [one for one in self.all if one.number != delivery.number])


def point_at_newest(table: Table) -> None:
    """Keeps `table.delivery` true after a change to its deliveries. With none held, it stays to say what happened."""
    if held := Holdings(table).held:
        table.delivery = held[-1]
        table.save(update_fields=["delivery"])
