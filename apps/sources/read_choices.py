"""The options with which a new delivery starts: those that hold for its table, and those that came with it."""

from apps.accounts.models import User
from apps.sources import deliveries
from apps.sources.models import Delivery
from seshat_engine.readers.inputs import ReadOptions

# These say what kind of report the table comes from. A line number would point at another row in the next file.
_CARRIED = ("group_column", "fill_down", "fill_merged")


def set_first_options(delivery: Delivery, given: ReadOptions, *, actor: User) -> None:
    last = delivery.meant_for.delivery if delivery.meant_for else None
    earlier = last.uploads.order_by("-position") if last else []
    carried = {name: value for one in earlier for name, value in one.read_options.items() if name in _CARRIED}
    options = ReadOptions.model_validate(carried | given.model_dump(exclude_none=True))
    for upload in delivery.uploads.all():
        deliveries.set_read_options(upload, options, actor=actor)
