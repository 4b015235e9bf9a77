"""What can go wrong with a table while nobody is working on it."""

from collections.abc import Iterator

from apps.accounts.models import Role, User
from apps.reviews.rounds import Round
from apps.reviews.summary import reviewer_obstacles
from apps.sources.models import looked_up_data_destroyed
from apps.workflow.state import TableState
from apps.workflow.taken_masks import masked_taken
from seshat_engine.plurals import join_names


def review_obstacles(state: TableState) -> list[str]:
    """Why the waiting submission cannot be approved as it is, each with what to do."""
    if (pending := state.rounds.pending) is None:
        return []
    obstacle = data_obstacle(state, pending)
    return [obstacle] if obstacle else list(reviewer_obstacles(state.rounds))


def data_obstacle(state: TableState, pending: Round) -> str:
    """What has happened to the data that keeps anyone from approving the waiting submission. Empty if nothing has."""
    if pending.submission.snapshot.is_destroyed:
        return "Data destroyed: the map was tried on rows that are gone. Withdraw it, and submit it again on new data."
    if destroyed := pending.submission.destroyed_lookups:
        return (
            f"Data destroyed in {join_names(destroyed)}, which the map was tried on. "
            "Give that new data, then withdraw this map and submit it again."
        )
    if opened := state.questions.open_items:
        return f"A newer profile opened {opened[0].id}. It needs an answer, and the map a new submission."
    if hidden := masked_taken(pending.submission):
        return f"It takes {join_names(sorted(hidden))} from a column that is now masked. Ask governance for a ruling."
    return ""


def lookup_warnings(state: TableState) -> Iterator[str]:
    """Warns of what has happened to the data that the approval in force looks up."""
    if (in_force := state.rounds.in_force) is None:
        return
    yield from map(looked_up_data_destroyed, in_force.submission.destroyed_lookups)
    if hidden := masked_taken(in_force.submission):
        yield f"The approved map takes {join_names(sorted(hidden))} from a column that is now masked as personal."


def locked_out_warnings(state: TableState) -> Iterator[str]:
    """Warns of questions that wait for people who cannot open the table."""
    for role in sorted({item.owner for item in state.questions.open_items}):
        holder_ids = set(User.objects.holding(role).values_list("pk", flat=True))
        if holder_ids and holder_ids.isdisjoint(state.rounds.reader_ids):
            yield f"A question needs the {Role(role).label} role. Ask an admin to open the table to such a person."
