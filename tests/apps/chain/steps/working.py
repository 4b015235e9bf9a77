"""Works on the step pages as a browser would."""

import re
from html import unescape
from urllib.parse import quote

from django.utils.html import strip_tags

from apps.workflow.state import state_of
from tests.apps.team import client_of, run_jobs


def text_of(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.text.replace("<", " <"))).split())


class StepPages:
    """One person at one table's steps, posting what the pages' forms post."""

    def __init__(self, person, table_id):
        self.client, self.table_id = client_of(person), table_id

    @property
    def state(self):
        return state_of(self.table_id)

    @property
    def map(self):
        return self.state.draft.source_map

    def url(self, slug):
        return f"/tables/{self.table_id}/steps/{slug}/"

    def get(self, slug, **query):
        return self.client.get(self.url(slug), query)

    def read(self, slug, **query):
        return text_of(self.get(slug, **query))

    def listed(self, slug, **query):
        return [unescape(name) for name in re.findall('data-key="o"><bdi>(.*?)</bdi>', self.get(slug, **query).text)]

    def post(self, slug, do, about="", columns=(), query="", **fields):
        fields = {"revision": self.state.draft.revision.number, "do": do, "about": quote(about, safe="")} | fields
        return self.client.post(self.url(slug) + query, fields | {"columns": [quote(one, safe="") for one in columns]})

    def choose(self, *args, **fields):
        """Posts a choice that must be taken, lets the dry run catch up, and returns where the person lands."""
        response = self.post(*args, **fields)
        assert response.status_code == 302, text_of(response).partition("Not saved.")[2][:300]
        run_jobs()
        return response.url

    def undecided(self, step):
        return [subject.name for subject in self.state.draft.undecided if subject.step == step]
