from django import template

from apps.accounts.models import User

register = template.Library()
register.filter("name_at", User.name_at)
