"""What people and scripts see of a table's feed."""

import html
import re

from django.urls import reverse

from apps.chain.services import delivering
from apps.feeds import services
from apps.feeds.feed import Feed
from apps.workflow.models import InboxItem, TableStatus
from apps.workflow.state import state_of
from tests.apps.team import client_of, run_jobs

BREAKS = "A newer snapshot breaks the approved map."


def feed_of(table_id):
    return Feed(state_of(table_id))


def open_kinds(table_id):
    return [one.found.kind for one in feed_of(table_id).shown_findings]


def warnings_of(table_id):
    return TableStatus.objects.get(pk=table_id).warnings


def told(person):
    return [item.text for item in InboxItem.objects.of(person).filter(kind="feed")]


def listed(team, table_id, **paging):
    return client_of(team.ana).get(f"/api/v1/tables/{table_id}/deliveries", paging).json()


def words(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", reply.text)).split())


def page(person, table_id, name="feeds:deliveries", **query):
    return client_of(person).get(reverse(name, args=[table_id]), query, follow=True)


def take_back(team, table_id, number):
    delivering.take_back(table_id, number, actor=team.ana)
    run_jobs()


def accept(table_id, person, reason="Prices were restated."):
    services.accept(table_id, seen=services.seen_mark(feed_of(table_id).acceptable), reason=reason, actor=person)
