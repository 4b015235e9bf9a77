from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from apps.sets.models import TableSet


@contextmanager
def edit_set(set_id: int) -> Iterator[TableSet]:
    """A transaction in which nobody else changes the set. Take it before any table's lock, and before auditing."""
    with transaction.atomic():
        yield TableSet.objects.select_for_update(no_key=True).get(pk=set_id)
