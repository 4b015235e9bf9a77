from celery import shared_task
from django.conf import settings
from django.template.loader import render_to_string

from apps.accounts.models import User
from apps.core import mail
from apps.jobs.runner import JobAttempt, handles
from apps.sources.models import Table
from apps.workflow.editing import refresh_tables
from apps.workflow.models import InboxItem


@shared_task
def announce() -> None:
    """E-mails people what is new in their inbox, naming the tables and no more.

    It runs every minute, so that a burst of questions makes one message.
    """
    mail.with_outbox(_mail_news)


def _mail_news(outbox: mail.Outbox) -> None:
    new = InboxItem.objects.filter(is_announced=False).exclude(kind=InboxItem.Kind.DRAFT)
    new_ids = list(new.values_list("pk", flat=True))
    if not new_ids:
        return
    unsent = set[int]()
    for person in User.objects.filter(is_active=True).exclude(email=""):
        untold = InboxItem.objects.of(person).filter(pk__in=new_ids).exclude(mailed_ids__contains=[person.pk])
        if items := list(untold.order_by("table_id", "kind")):
            body = render_to_string("workflow/notice.txt", {"items": items, "site": settings.SITE_URL})
            if outbox.send(
                _subject({item.kind for item in items}), body, address=person.email, username=person.username
            ):
                for item in items:  # one at a time, so that this never deadlocks with an edit
                    InboxItem.objects.filter(pk=item.pk).update(mailed_ids=[*item.mailed_ids, person.pk])
            else:
                unsent.update(item.pk for item in items)
    InboxItem.objects.filter(pk__in=set(new_ids) - unsent).update(is_announced=True)


def _subject(kinds: set[str]) -> str:
    if InboxItem.Kind.FEED in kinds:
        return "a table's data needs a look"
    is_wanted = not kinds.isdisjoint((InboxItem.Kind.REVIEW, InboxItem.Kind.QUESTION))
    return "your answer or review is wanted" if is_wanted else "news of your review"


@handles("inboxes")
def refresh_statuses_and_inboxes(attempt: JobAttempt) -> None:
    """After a change to who may do what, or an upgrade. With a connection, only its tables are affected."""
    connection_id = attempt.job.arguments.get("connection")
    tables = Table.objects.read_from([connection_id]) if connection_id else Table.objects.all()
    # In this order, the home page lists them afterwards as it did before.
    refresh_tables(tables.order_by("tablestatus__updated_at").values_list("pk", flat=True))
