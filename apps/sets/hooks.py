from django.db.models import Q
from django.urls import reverse

from apps.questions.question_list import QuestionItem
from apps.sets.question.models import SetQuestion
from apps.workflow.registry import Hooks


def _ruling_url(item: QuestionItem) -> str:
    table_id = item.question.table_id
    is_needed = not item.sent_back and SetQuestion.objects.filter(table_ids__contains=[table_id]).exists()
    return reverse("sets:ruling", args=[table_id, item.id]) if is_needed else ""


HOOKS = Hooks(ruling_url=_ruling_url, table_lookups={"set_id": lambda pk: Q(sets=pk)})
