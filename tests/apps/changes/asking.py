"""Fills in the desk's forms as a browser would: what the page offered, with some of it changed."""

from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from apps.changes.desk import desk_of
from apps.changes.people import name_of
from apps.workflow.models import InboxItem
from apps.workflow.state import state_of
from seshat_engine.changes.packet import build_packet
from tests.apps.team import client_of, run_jobs


class Visitor:
    def __init__(self, person, table_id):
        self.person, self.name, self.table_id, self.client = person, name_of(person), table_id, client_of(person)

    def url(self, route, *arguments):
        return reverse(f"changes:{route}", args=[self.table_id, *arguments])

    def see(self, route, *arguments):
        reply = self.client.get(self.url(route, *arguments))
        assert reply.status_code == 200, reply.text
        return reply

    def post(self, route, *arguments, **data):
        return self.client.post(self.url(route, *arguments), data)

    def opened(self, url):
        """Returns what sends the form, however much later."""
        context = self.client.get(url).context
        forms = [context[name] for name in ("form", "terms") if name in context]
        shown = {field.name: field.value() for form in forms for field in form if field.value() not in (None, False)}
        return lambda **typed: self.client.post(url, shown | {"seen": context["seen"]} | typed)

    def form(self, slug, key=""):
        return self.opened(f"{self.url('topic', slug)}?{urlencode({'key': key})}")

    def fill(self, slug, key="", /, **typed):
        done(self.form(slug, key)(**typed))

    def edit_contract(self, **typed):
        done(self.opened(self.url("contract"))(**typed))

    def sign_contract(self):
        return self.post("sign", seen=self.see("contract").context["contract"].hash)

    @property
    def desk(self):
        return desk_of(state_of(self.table_id))

    @property
    def packet(self):
        return build_packet(self.desk.facts, timezone.now())

    @property
    def gaps(self):
        return {gap.kind for gap in self.packet.gaps}

    @property
    def inbox(self):
        return [item.text for item in InboxItem.objects.of(self.person).filter(kind="change")]

    def review(self, subject, verdict):
        typed = {"subject": subject, "verdict": verdict, "reference": "Ticket 7", "seen": self.desk.digest}
        return self.post("signatures", does="review", **typed)


def done(reply):
    assert reply.status_code == 302, reply.context["form"].errors if reply.status_code == 200 else reply.text
    run_jobs()
    return reply
