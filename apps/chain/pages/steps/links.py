"""URLs of steps, of questions and of the rows behind a count."""

from urllib.parse import urlencode

from django.urls import reverse

from apps.workflow.state import TableState
from seshat_engine.dryrun.queries import RowKind, RowQuery
from seshat_engine.maps.chain import STEPS
from seshat_engine.profile.issues import query_for
from seshat_engine.profile.query import RowsKind

_STEPS_WITH_A_COLUMN_LIST = (1, 3, 4)


def step_url(table_id: str, step: int, column: str | None = None) -> str:
    url = reverse("steps:step", args=[table_id, STEPS[step - 1].slug])
    return f"{url}?{urlencode({'column': column})}#open" if column and step in _STEPS_WITH_A_COLUMN_LIST else url


def rows_url(table_id: str, kind: RowKind, name: str = "") -> str:
    """The rows behind a count of the dry run."""
    return reverse("steps:rows", args=[table_id, RowQuery(kind=kind, name=name).token])


def value_table_url(table_id: str, silver_name: str) -> str:
    return reverse("steps:value_table", args=[table_id, RowQuery(kind="unmapped", name=silver_name).token])


def source_rows_url(state: TableState, kind: RowsKind, *columns: str, rank: int | None = None) -> str:
    """The rows behind a count of the profile."""
    query = query_for(state.draft.counts, kind, *columns, rank=rank)
    return f"{reverse('profile:rows', args=[state.table.pk])}?{query.to_query_string()}"
