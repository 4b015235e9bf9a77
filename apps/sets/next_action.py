"""A set's one next action, for the home page."""

from dataclasses import dataclass

from django.urls import reverse

from apps.sets.models import TableSet
from apps.sets.overview import SetOverview
from seshat_engine.plurals import counted


@dataclass(frozen=True)
class NextAction:
    stage: str
    text: str
    url: str


def next_action(overview: SetOverview, *, has_waiting_files: bool) -> NextAction:
    table_set = overview.table_set
    page = table_set.get_absolute_url()
    if has_waiting_files:
        return NextAction("Uploaded", "Check how the files are read", reverse("sets:files", args=[table_set.pk]))
    if overview.stopped:
        return NextAction("Not profiled", f"See why {counted(len(overview.stopped), 'table')} stopped", page)
    if overview.is_ready:
        return once_related(table_set)
    if overview.job_under_way:
        return NextAction("Profiling", "See how far it is", page)
    return NextAction("Not related", "Find the relationships", page)


def once_related(table_set: TableSet) -> NextAction:
    return NextAction("Related", "Open the set", table_set.get_absolute_url())
