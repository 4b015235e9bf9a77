from apps.jobs.runner import Attempt, handles
from apps.sources.models import Table
from apps.workbench.actions.turn import catch_up


@handles("inboxes")
def follow_named_people(attempt: Attempt) -> None:
    """What waited for someone to whom a connection is now closed goes to those who can still open it."""
    catch_up(Table.objects.read_from([attempt.job.arguments["connection"]]).values_list("pk", flat=True))
