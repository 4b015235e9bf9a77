from django import template
from django.contrib.messages.storage.base import Message
from django.http import HttpRequest

from apps.core import unsent_forms, vault

register = template.Library()


@register.simple_tag
def unsent_form(request: HttpRequest) -> unsent_forms.UnsentForm | None:
    return unsent_forms.offered(request)


@register.filter
def unsealed_for(message: Message, person_id: int) -> str | None:
    return vault.unseal_for(str(person_id), str(message))
