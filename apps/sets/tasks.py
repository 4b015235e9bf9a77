from apps.jobs.runner import JobAttempt, handles
from apps.sets.services import searching


@handles(searching.SEARCH_JOB)
def search_for_relationships(attempt: JobAttempt) -> None:
    searching.search(attempt)
