"""A row that was misread as the header goes with the data that it came from."""

import re
from html import unescape

import pytest
from django.db import connection
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.tokens import create_token
from apps.audit.services import first_broken_event
from apps.chain.services import destroyed_names, tables
from apps.sources import deliveries
from apps.sources.destruction import copies_of
from apps.workflow.state import state_of
from seshat_engine.readers.inputs import ReadOptions
from tests.apps.chain.sources.months import confirm, csv_of, give, month, protect, receive, renamed, reopen
from tests.apps.routes.finding import read
from tests.apps.saved_steps import once
from tests.apps.team import client_of, run_jobs

JANUARY, FEBRUARY = month(1), month(2)
PERSON = re.compile("imogen", re.IGNORECASE)  # in any spelling, such as a silver name
HEADLESS = csv_of(JANUARY | {"Customer Name": ["Imogen Madeup", *JANUARY["Customer Name"][1:]]}, has_header=False)


def misread(delivery, team):
    deliveries.set_read_options(delivery.uploads.get(), ReadOptions(header_row=1), actor=team.ana)
    return delivery


def misread_table(team):
    tables.add_uploaded_table(misread(receive(team, HEADLESS), team), "till", actor=team.ana)
    run_jobs()
    return "till"


@pytest.fixture
def till(team):
    return once(misread_table, team)


def tables_with_the_name():
    with connection.cursor() as cursor:
        searches = (
            f"SELECT '{name}' FROM {name} t WHERE t::text ~* '{PERSON.pattern}'"
            for name in connection.introspection.table_names()
        )
        cursor.execute(" UNION ".join(searches))
        return {name for (name,) in cursor.fetchall()}


def pages_with_the_name(team, *, everywhere=False):
    """Reads the table's main pages and the API or, `everywhere`, follows every link. Two of each kind are read."""
    client = client_of(team.max)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(team.max, name='search', actor=team.max)}"
    waiting = [reverse(page, args=["till"]) for page in ("table", "sources:table", "history:revisions")]
    waiting += ["/", *(f"/api/v1/tables/till/{part}" for part in ("profile", "map", "questions", "gate"))]
    seen, kinds, found = set(waiting), [], set()
    for url in waiting:
        text = read(client, url).getvalue().decode(errors="replace")
        found |= {url} if PERSON.search(text) else set()
        for link in map(unescape, re.findall('href="(/(?!static)[^"#]*)', text) if everywhere else []):
            if link not in seen and kinds.count(kind := re.sub(r"\?.*|\d+|[\w:-]{30,}", "", link)) < 2:
                seen.add(link)
                kinds.append(kind)
                waiting.append(link)
    assert len(waiting) > 30 or not everywhere
    return found


def test_correcting_the_reading_then_destroying_leaves_only_the_first_recommendation(team, till, destroy):
    confirm(team, reopen(team, till, header_row=0))
    assert reverse("sources:table", args=[till]) in pages_with_the_name(team)
    assert tables_with_the_name() > {"profiling_profilerun", "sources_column"}
    assertContains(destroy(till), "7 columns left (names destroyed).")
    assert tables_with_the_name() == {"mapping_revision"}
    assert pages_with_the_name(team) == set()
    assert first_broken_event() is None


def test_new_data_does_not_bring_a_destroyed_header_into_the_drift(team, till, destroy):
    destroy(till)
    give(team, till, FEBRUARY)
    assert tables_with_the_name() == {"mapping_revision"}
    assert pages_with_the_name(team) == set()
    assertContains(client_of(team.ana).get(reverse("history:go_back", args=[till, 1])), "destroyed", status_code=409)


@pytest.mark.lengthy
@pytest.mark.parametrize("way", ["ticked", "corrected", "replaced"])
def test_no_page_shows_a_destroyed_name_that_people_worked_on(team, till, destroy, way):
    protect(team, till, "Imogen Madeup", handling="keep", holds="personal")
    team.edit(till)
    first = {"copies": copies_of(state_of(till).table)[0].id}
    assert len(pages_with_the_name(team, everywhere=True)) > 10
    if way == "ticked":
        first["headers"] = destroyed_names.headers_of(state_of(till).table)[0].id
    elif way == "corrected":
        confirm(team, reopen(team, till, header_row=0))
    else:  # a file that shares no column is refused
        give(team, till, renamed(FEBRUARY, {"Sale": JANUARY["Sale"][0]}))
    destroy(till, **first)
    run_jobs()
    assert tables_with_the_name() == {"mapping_revision", "mapping_decision"}
    assert pages_with_the_name(team, everywhere=True) == set()


def test_governance_can_destroy_the_current_names_later_and_their_masks_stay(team, till, destroy):
    protect(team, till, "Imogen Madeup", handling="drop")
    header = destroyed_names.headers_of(state_of(till).table)[0].id
    assertContains(destroy(till, copies=[], headers=header), "go only with their data")
    destroy(till)
    assertContains(client_of(team.oli).get(reverse("sources:destroy", args=[till])), "Imogen Madeup")
    assertNotContains(_names_only(team, header), "Imogen")
    assert pages_with_the_name(team) == set()
    assertContains(_names_only(team, header), "Nothing to destroy")
    give(team, till, renamed(FEBRUARY, {"Customer Name": "Ordered By"}))
    assert "Ordered By" in state_of(till).masked


def _names_only(team, header):
    form = {"headers": header, "reason": "Erasure request", "table_id": "till"}
    return client_of(team.oli).post(reverse("sources:destroy", args=["till"]), form, follow=True)


@pytest.mark.lengthy
def test_a_misread_month_goes_and_the_approved_map_stays(team, destroy):
    team.upload(csv_of(FEBRUARY), "till")
    team.approve("till")
    approved = state_of("till").draft.source_map
    misread_month = misread(receive(team, HEADLESS.replace(JANUARY["Sale"][0].encode(), b"Sale"), "till"), team)
    assert not confirm(team, misread_month).error
    give(team, "till", month(3))
    destroy("till", copies=str(misread_month.pk))
    assert state_of("till").draft.source_map == approved
    assert tables_with_the_name() == {"mapping_revision"}
    assert pages_with_the_name(team) == set()


def test_a_true_header_outlives_its_data(team, destroy):
    team.upload(csv_of(JANUARY), "till")
    destroy("till")
    give(team, "till", renamed(FEBRUARY, {"Qty": "Units"}))
    assertContains(client_of(team.ana).get(reverse("sources:table", args=["till"])), "Qty is gone.")


@pytest.mark.lengthy
def test_a_true_name_that_was_destroyed_comes_back_with_its_mask(team, destroy):
    team.upload(csv_of(JANUARY), "till")
    protect(team, "till", "Gift", handling="drop")
    confirm(team, reopen(team, "till", header_row=0))
    destroy("till")
    assert "Gift" not in state_of("till").masked
    give(team, "till", FEBRUARY)
    assert "Gift" in state_of("till").masked


@pytest.mark.lengthy
def test_a_signed_name_stays_and_so_does_the_approval(team, till, destroy):
    team.approve(till)
    digest = state_of(till).digest
    assert destroyed_names.headers_of(state_of(till).table) == []
    destroy(till)
    assert (state_of(till).is_cleared, state_of(till).digest) == (True, digest)
