"""How one table's build bears on the other approved maps."""

from apps.builds.models import Checkpoint
from apps.builds.options import answers_for, latest_checkpoint
from apps.reviews.rounds import Rounds
from apps.sources.models import Table
from seshat_engine.sql.sharing import StarPlan, why_cannot_share, why_sharer_would_break


def other_plans(table: Table) -> dict[str, StarPlan]:
    others = Table.objects.exclude(pk=table.pk).filter(submissions__approvals__isnull=False).distinct()
    signed = [approval.submission for other in others if (approval := Rounds(other).in_force)]
    return {
        one.table_id: StarPlan(one.revision.source_map, answers_for(one, latest_checkpoint(one.table_id)))
        for one in signed
    }


def sharing_fault(table: Table, own: StarPlan) -> str:
    """A later approval of either map can undo what was true when the checkpoint was answered."""
    taken = _taken_from(table)
    if not (own.needs or taken):
        return ""
    others = other_plans(table)
    faults = [why_cannot_share(own, others)] + [
        why_sharer_would_break(sharer, label, others | {table.pk: own})
        for sharer, label in taken
        if sharer in others and label in others[sharer].needs
    ]
    return next(filter(None, faults), "")


def _taken_from(table: Table) -> list[tuple[str, str]]:
    """Each table that has chosen to share something, with what this one built when it chose."""
    answers = Checkpoint.objects.exclude(table=table).filter(options__shared__0__isnull=False)
    return [
        (answer.table_id, collision.label)
        for answer in answers
        for collision in (answer.survey.found if answer.survey else [])
        if table.pk in collision.maps
    ]
