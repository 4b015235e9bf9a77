from django import template

from apps.sets.models import TableSet
from apps.sets.question.progress import SetProgress
from apps.sets.question.proposal import SetTables

register = template.Library()


@register.simple_tag
def progress_of(table_set: TableSet) -> SetProgress:
    return SetProgress(SetTables(table_set))
