from django import template

from apps.jobs import health
from apps.jobs.models import Job

register = template.Library()


@register.filter
def why_waiting(job: Job) -> str:
    return "" if job.is_finished else health.why_waiting(job.queue)
