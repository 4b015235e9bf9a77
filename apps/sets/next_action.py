"""A set's one next action, for the home page."""

from dataclasses import dataclass

from django.urls import reverse

from apps.sets.models import TableSet
from apps.sets.overview import SetOverview
from apps.workflow.models import Stage, TableStatus
from seshat_engine.plurals import counted

_ACTIONS = {
    Stage.QUESTIONS: "See the open questions",
    Stage.READY: "Submit the set",
    Stage.REVIEW: "See the review",
    Stage.APPROVED: "Open the answer",
    Stage.EXPORTED: "Open the answer",
}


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
    """By the stored stages of the tables that its questions need. The set's page works out the step itself."""
    page = table_set.get_absolute_url()
    needed = [pk for ids in table_set.questions.values_list("table_ids", flat=True) for pk in ids]
    if not needed:
        return NextAction("Related", "Start from the question", page)
    stages = set(TableStatus.objects.filter(table__in=needed).values_list("stage", flat=True))
    stage = next((one for one in Stage if one in stages), Stage.MAPPING)
    return NextAction(str(stage.label), _ACTIONS.get(stage, "Go on with the maps"), page)
