"""The lock around each change to a build."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.builds.build import Build, build_of
from apps.workflow.editing import edit_table


@contextmanager
def edit_build(table_id: str) -> Iterator[Build]:
    """Refuses a table that has no approval in force."""
    with edit_table(table_id) as state:
        yield build_of(state)
