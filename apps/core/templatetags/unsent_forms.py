from django import template
from django.http import HttpRequest

from apps.core import unsent_forms

register = template.Library()


@register.simple_tag
def take_unsent_form(request: HttpRequest) -> unsent_forms.UnsentForm | None:
    return unsent_forms.take(request)
