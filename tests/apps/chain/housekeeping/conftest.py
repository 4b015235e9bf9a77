from contextlib import closing

import pytest
from django.urls import reverse

from apps.chain.services import tables
from apps.sources import deliveries
from apps.sources.upload_handler import ReceivedFile
from tests.apps.builds.deploying import CSV
from tests.apps.chain.review.stores import map_stores
from tests.apps.saved_steps import once
from tests.apps.team import client_of, run_jobs


@pytest.fixture
def stores(team):
    once(map_stores, team)


@pytest.fixture
def first_profile(team):
    """The queued first profile of the table `fresh`."""
    with closing(ReceivedFile.of("fresh.csv", [CSV])) as file:
        return tables.add_uploaded_table(deliveries.receive([file], actor=team.ana), "fresh", actor=team.ana)


@pytest.fixture
def remove(team, django_capture_on_commit_callbacks):
    def from_its_page(table_id, person=None):
        client, url = client_of(person or team.ana), reverse("housekeeping:remove", args=[table_id])
        form = {"added_at": client.get(url).context["form"]["added_at"].value(), "reason": "Wrong file."}
        with django_capture_on_commit_callbacks(execute=True):
            reply = client.post(url, form, follow=True)
        run_jobs()
        return reply

    return from_its_page
