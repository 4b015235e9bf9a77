"""The preview of a table's next file: what it says before anything is queued, and what confirming does."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.jobs.models import Job
from tests.apps.chain.sources.feeding import holds, text_of, till
from tests.apps.team import client_of, run_jobs


@pytest.fixture
def ana(team):
    team.upload(till(1), "till")
    team.deliver("till", till(2), name="north.csv")
    return client_of(team.ana)


def send(ana, content, name="next.csv"):
    return ana.post(
        reverse("sources:replace", args=["till"]), {"files": SimpleUploadedFile(name, content)}, follow=True
    )


def press(ana, page, **fields):
    return ana.post(page.request["PATH_INFO"], fields | {"shown": page.context["shown"]})


def measured(ana, page, **choices):
    press(ana, page, **choices)
    run_jobs()
    return ana.get(page.request["PATH_INFO"])


def test_a_file_that_shares_no_column_queues_nothing(ana):
    page = send(ana, b"Who,Role\nA,Till\n", "staff.csv")
    assertContains(page, "staff.csv has no column in common with till")
    assertNotContains(page, "Recommended")
    assert press(ana, page, confirm="", mode="append").status_code == 200
    assert not Job.objects.unfinished().exists()


def test_a_choice_whose_effect_was_not_shown_is_not_confirmed(ana):
    page = send(ana, till(3))
    assertContains(press(ana, page, confirm="", mode="replace"), "You changed what the delivery does")
    assertContains(measured(ana, page, mode="replace"), "so “Add rows” may be what you want")


def test_a_form_without_a_mode_replaces_as_it_did_in_the_release(ana):
    press(ana, send(ana, till(3)), confirm="")
    run_jobs()
    assert holds() == (20, 220)


def test_rows_of_a_resent_month_that_lie_outside_its_days_are_counted(ana):
    page = measured(ana, send(ana, till(2, days=range(1, 18))), mode="period")
    assertContains(page, "the table keeps 3 rows of the same months")
    assertNotContains(measured(ana, page, mode="period", last="2024-02-29"), "the table keeps")
    press(ana, page, confirm="", mode="period", last="2024-02-29")
    run_jobs()
    assert holds()[0] == 37


def test_one_stores_resend_is_led_to_the_files_of_its_name(ana, team):
    south = [[f"S{day}", f"2024-02-{day:02}", "Tea", "1.50"] for day in (1, 20)]
    team.deliver("till", text_of(south), name="south.csv")
    page = send(ana, text_of(south).replace(b"1.50", b"2.50"), "south.csv")
    assertContains(measured(ana, page, mode="period"), "If it is one store of several")
    assertContains(measured(ana, page, mode="period", only_same_files="on"), "takes out <b>2</b>")
