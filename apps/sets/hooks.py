from django.db.models import Q
from django.urls import reverse

from apps.questions.question_list import QuestionItem
from apps.sets.question.models import SetQuestion
from apps.sets.services import members, relationships
from apps.workflow.registry import Hooks


def _ruling_url(item: QuestionItem) -> str:
    table_id = item.question.table_id
    is_needed = not item.sent_back and SetQuestion.objects.filter(table_ids__contains=[table_id]).exists()
    return reverse("sets:ruling", args=[table_id, item.id]) if is_needed else ""


HOOKS = Hooks(
    ruling_url=_ruling_url,
    lock_for_removal=members.lock_sets_of,
    before_removal=members.leave_all_sets,
    after_rename=relationships.follow_rename,
    table_lookups={"set_id": lambda pk: Q(sets=pk)},
)
