import logging

from celery import shared_task
from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

from apps.accounts.models import User
from apps.jobs.runner import JobAttempt, handles
from apps.sources.models import Table
from apps.workflow.editing import refresh_tables
from apps.workflow.models import InboxItem

log = logging.getLogger(__name__)


@shared_task
def announce() -> None:
    """E-mails people that an answer or a review is wanted, naming the tables and no more.

    It runs every minute, so that a burst of questions makes one message.
    """
    if not settings.EMAIL_HOST:
        return
    new = InboxItem.objects.filter(is_announced=False).exclude(kind=InboxItem.Kind.DRAFT)
    new_ids = list(new.values_list("pk", flat=True))
    if not new_ids:
        return
    failed, sent = 0, 0
    for person in User.objects.filter(is_active=True).exclude(email=""):
        if items := list(InboxItem.objects.of(person).filter(pk__in=new_ids).order_by("table_id", "kind")):
            body = render_to_string("workflow/notice.txt", {"items": items, "site": settings.SITE_URL})
            try:
                sent += send_mail("Seshat Web: your answer or review is wanted", body, None, [person.email])
            except OSError:
                log.exception("Could not send a notice to %s.", person.username)
                failed += 1
    if sent or not failed:  # if every message failed, the mail server is down: try again next time
        InboxItem.objects.filter(pk__in=new_ids).update(is_announced=True)


@handles("inboxes")
def refresh_inboxes_of_connection(attempt: JobAttempt) -> None:
    """After a connection's access list changes, moves inbox items to people who can still open its tables."""
    refresh_tables(Table.objects.read_from([attempt.job.arguments["connection"]]).values_list("pk", flat=True))
