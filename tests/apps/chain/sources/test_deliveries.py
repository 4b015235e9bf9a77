"""What each kind of delivery does to a table, and how it is undone."""

import random
import zipfile
from datetime import date, timedelta
from importlib import import_module
from io import BytesIO

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains

from apps.chain.services import delivering, tables
from apps.chain.tasks import keep_up
from apps.core.errors import Conflict, Invalid
from apps.jobs import runner
from apps.jobs.models import Job, State
from apps.sources import deliveries, destruction, readings
from apps.sources.models import Delivery, Snapshot, Upload
from apps.workflow.state import state_of
from seshat_engine.readers import files
from seshat_engine.readers.inputs import ReadOptions
from tests.apps.chain.sources.feeding import HEADER, append, holds, rows_of, script_of, statuses, text_of, till
from tests.apps.team import client_of, run_jobs

FEBRUARY = {"mode": "period", "first": date(2024, 2, 1), "last": date(2024, 2, 29)}


@pytest.fixture(autouse=True)
def january(team):
    team.upload(till(1), "till")


def take_back(team, number):
    delivering.take_back("till", number, actor=team.ana)
    run_jobs()


def column(name):
    snapshot = state_of("till").draft.run.snapshot.open()
    return snapshot.reader([snapshot.positions[name]]).read_all().column(0).to_pylist()


def test_rows_are_added_and_the_approval_stays(team):
    team.approve("till")
    digest = state_of("till").digest
    team.deliver("till", till(2))
    assert holds() == (40, 440)
    assert (state_of("till").is_cleared, state_of("till").digest) == (True, digest)


def test_a_period_is_replaced_and_comes_back(team):
    team.deliver("till", till(2))
    team.deliver("till", till(3))
    team.deliver("till", till(2, days=range(1, 6), amount="1"), **FEBRUARY)
    assert holds() == (45, 445)
    assert [part.row_count for part in state_of("till").profile.parts] == [20, 0, 20, 5]
    team.deliver("till", till(2, days=[25], amount="7"))  # a later delivery is not touched by the period
    assert holds() == (46, 452)
    take_back(team, 4)
    assert holds() == (61, 667)


def test_a_period_can_be_kept_to_the_files_of_one_store(team):
    team.deliver("till", till(2), name="north.csv")
    team.deliver("till", till(2, amount="1"), name="south.csv")
    team.deliver("till", till(2, amount="2"), name="south.csv", only_same_files=True, **FEBRUARY)
    assert holds() == (60, 480)


def test_a_period_needs_its_days_in_order(team):
    with pytest.raises(Invalid, match="a last day that is not before it"):
        team.deliver("till", till(2), mode="period", first=date(2024, 3, 1), last=date(2024, 2, 1))


def test_taking_back_a_replacement_brings_back_what_it_replaced(team):
    team.deliver("till", till(2))
    team.deliver("till", till(3), mode="replace")
    assert (holds(), statuses()) == ((20, 220), ["replaced", "replaced", "held"])
    take_back(team, 3)
    assert (holds(), statuses()) == ((40, 440), ["held", "held", "taken back"])
    team.deliver("till", till(3))
    assert holds() == (60, 660)


def test_taking_back_never_empties_a_table_or_holds_a_file_twice(team):
    with pytest.raises(Conflict, match="No rows would be left"):
        take_back(team, 1)
    team.deliver("till", till(2), mode="replace")
    team.deliver("till", till(1))
    with pytest.raises(Conflict, match="Take back delivery 3 first"):
        take_back(team, 2)
    with pytest.raises(Conflict, match="it was replaced"):
        take_back(team, 1)


def test_a_second_click_on_taking_back_does_no_harm(team):
    team.deliver("till", till(2))
    url = reverse("sources:take_back", args=["till", 2])
    assertContains(client_of(team.max).get(url), "Its 20 rows leave")
    assert [client_of(person).post(url).status_code for person in (team.max, team.ana)] == [302, 302]
    run_jobs()
    assert holds() == (20, 220)


@pytest.mark.parametrize("again", [till(1), till(1).replace(b"\n", b"\r\n"), text_of(rows_of(1), separator=";")])
@pytest.mark.parametrize("how", [{"mode": "append"}, FEBRUARY])
def test_the_same_file_is_never_added_twice(team, again, how):
    with pytest.raises(Conflict, match=r"holds the rows of copy\.csv already: they came as till\.csv in delivery 1"):
        team.deliver("till", again, name="copy.csv", **how)


def test_a_large_repeat_is_left_out_once_it_has_been_read(team, monkeypatch):
    monkeypatch.setattr(files, "_PREVIEW_CELLS", -1)
    job = team.deliver("till", till(1).replace(b"\n", b"\r\n"))
    assert (job.state, holds(), statuses()) == (State.FAILED, (20, 220), ["held", "not read"])
    assert "already" in job.error


def test_a_file_from_before_digests_were_kept_is_known_by_its_bytes(team):
    Upload.objects.update(digest="", row_count=None, rows_fingerprint="", sealed_reading=b"")
    with pytest.raises(Conflict, match="already"):
        team.deliver("till", till(1))
    team.deliver("till", till(2))
    assert holds() == (40, 440)


def test_months_without_rows_repeat_nothing(team):
    assert [team.deliver("till", text_of([])).state for _ in range(2)] == [State.DONE] * 2


def test_earlier_files_are_not_parsed_again(team, monkeypatch):
    team.deliver("till", till(2), name="february.csv")
    opened, open_file = [], files.open_file
    monkeypatch.setattr(files, "open_file", lambda file, *rest: opened.append(file.name) or open_file(file, *rest))
    append(script_of(team.ana), till(3), "march.csv")
    run_jobs()
    assert (holds(), set(opened)) == ((60, 660), {"march.csv"})


def test_parsed_rows_that_are_lost_are_made_again(team):
    Upload.objects.get().rows_path.write_bytes(b"damaged")
    team.deliver("till", till(2))
    assert holds() == (40, 440)


def test_a_held_file_that_is_lost_stops_the_profile_rather_than_leaving_the_table(team):
    upload = Upload.objects.get()
    Upload.objects.update(row_count=None)
    upload.path.unlink()
    assert "missing or damaged" in team.deliver("till", till(2)).error
    assert holds() == (20, 220)


def test_a_bad_file_among_many_fails_its_own_job_only(team, monkeypatch):
    script = script_of(team.ana)
    monkeypatch.setattr(files, "_PREVIEW_CELLS", -1)  # so its fault lies beyond the preview
    monkeypatch.setenv("SESHAT_WEB_MAX_CELL_BYTES", "30")
    contents = [till(2), till(3, amount="9" * 40), till(4)]
    ids = [append(script, content).json()["job"] for content in contents]
    run_jobs()
    assert [Job.objects.get(pk=one).state for one in ids] == [State.DONE, State.FAILED, State.DONE]
    assert (holds(), statuses()) == ((60, 660), ["held", "held", "not read", "held"])
    assert Snapshot.objects.count() == 2  # one profile took in both


def test_a_profile_waits_for_the_one_before_it(team):
    script = script_of(team.ana)
    first, second = (Job.objects.get(pk=append(script, till(month)).json()["job"]) for month in (2, 3))
    runner.run(second.pk)
    second.refresh_from_db()
    assert (second.state, second.behind) == (State.QUEUED, [first.pk])


def test_a_correction_keeps_its_place_among_the_deliveries(team):
    team.deliver("till", till(2))
    correction = deliveries.reopen(state_of("till").table, 1, actor=team.ana)
    assert deliveries.reopen(state_of("till").table, 1, actor=team.ana) == correction
    deliveries.set_read_options(correction.uploads.get(), ReadOptions(set_aside_lines=[2]), actor=team.ana)
    delivering.confirm("till", correction, actor=team.ana)
    run_jobs()
    assert (holds(), statuses(), column("Receipt")[0]) == ((39, 438.5), ["held", "held"], "R1-2")


@pytest.mark.parametrize("meanwhile", ["replaced", "taken back"])
def test_an_abandoned_correction_cannot_put_old_rows_back(team, meanwhile):
    team.deliver("till", till(2))
    abandoned = deliveries.reopen(state_of("till").table, actor=team.ana)
    take_back(team, 2) if meanwhile == "taken back" else team.deliver("till", till(3), mode="replace")
    assertContains(client_of(team.ana).get(abandoned.get_absolute_url()), "would put its old rows back")
    with pytest.raises(Conflict, match="would put its old rows back"):
        delivering.confirm("till", abandoned, actor=team.ana)


def test_each_row_can_say_which_file_and_delivery_it_came_from(team):
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("north.csv", till(2, days=[1, 2]))
        packed.writestr("south.csv", text_of([row[::-1] for row in rows_of(2, days=[1])], HEADER[::-1]))
    team.deliver("till", archive.getvalue(), name="stores.zip")
    delivering.set_added_columns("till", ["From file", "From delivery"], actor=team.ana)
    run_jobs()
    found = list(zip(column("From file"), column("From delivery"), column("Receipt"), strict=True))[19:]
    assert found == [
        ("till.csv", "1", "R1-20"),
        ("north.csv", "2", "R2-1"),
        ("north.csv", "2", "R2-2"),
        ("south.csv", "2", "R2-1"),
    ]


def test_stores_that_number_their_receipts_alike_get_the_file_in_their_key(team):
    def store(number):
        dice = random.Random(number)
        rows = [[f"R{one}", "2024-01-05", dice.choice(["Tea", "Bun"]), dice.choice("23")] for one in range(30)]
        return SimpleUploadedFile(f"store_{number:02}.csv", text_of(rows))

    ana = client_of(team.ana)
    page = ana.post(reverse("sources:add"), {"files": [store(number) for number in range(8)]}, follow=True)
    fields = {"confirm": "", "table_id": "stores", "file_column": "on", "shown": page.context["shown"]}
    ana.post(page.request["PATH_INFO"], fields)
    run_jobs()
    assert {one.source_name for one in state_of("stores").draft.source_map.key_columns} == {"Receipt", "From file"}


def test_two_stores_may_send_the_same_rows_if_a_person_says_so(team):
    delivering.set_added_columns("till", ["From file"], actor=team.ana)
    run_jobs()
    assert append(script_of(team.ana), till(1), "south.csv").status_code == 409
    with pytest.raises(Conflict):
        team.deliver("till", till(1), name="till.csv", allows_same_rows=True)
    team.deliver("till", till(1), name="south.csv", allows_same_rows=True)
    assert holds() == (40, 440)


def test_destroying_one_delivery_destroys_every_copy_of_it_and_keeps_the_rest(team, django_capture_on_commit_callbacks):
    team.deliver("till", till(2), name="february.csv")
    team.deliver("till", till(3))
    [copy] = (one for one in destruction.copies_of(state_of("till").table) if str(one.first) == "february.csv")
    upload = copy.first.uploads.get()
    with django_capture_on_commit_callbacks(execute=True):
        tables.destroy_data("till", [copy.id], reason="Asked to.", actor=team.gil)
    run_jobs()
    kept = Snapshot.objects.exclude(locked_key="").order_by("created_at")
    assert [one.delivery_numbers for one in kept] == [[1], [1, 3]]
    assert (holds(), statuses()) == ((40, 440), ["held", "destroyed", "held"])
    assert not upload.rows_path.exists()


def test_the_months_are_not_kept_once_more_for_each_month(team):
    for month in (2, 3, 4):
        team.deliver("till", till(month))
    for days, snapshot in enumerate(Snapshot.objects.order_by("-created_at"), 2):
        Snapshot.objects.filter(pk=snapshot.pk).update(created_at=timezone.now() - timedelta(days=days))
    keep_up()
    assert sorted(one.delivery_numbers for one in Snapshot.objects.exclude(locked_key="")) == [[1], [1, 2, 3, 4]]


def test_rows_that_were_read_under_other_options_are_not_kept(team):
    correction = deliveries.reopen(state_of("till").table, actor=team.ana)
    stale = correction.uploads.get()
    deliveries.set_read_options(correction.uploads.get(), ReadOptions(header_row=0), actor=team.ana)
    with pytest.raises(Conflict, match="other options"):
        readings.rows_of(stale)
    assert readings.rows_of(correction.uploads.get()).row_count == 21


def test_the_releases_deliveries_get_their_numbers_and_an_old_correction_is_known(team):
    abandoned = deliveries.reopen(state_of("till").table, actor=team.ana)
    team.deliver("till", till(2), mode="replace")
    Delivery.objects.update(number=None, corrects=None)
    Snapshot.objects.update(delivery_numbers=[])
    import_module("apps.sources.migrations.0007_number_deliveries").number_deliveries(apps, None)
    assert statuses() == ["replaced", "held"]
    assert [one.delivery_numbers for one in Snapshot.objects.order_by("created_at")] == [[1], [2]]
    abandoned.refresh_from_db()
    with pytest.raises(Conflict, match="would put its old rows back"):
        delivering.confirm("till", abandoned, actor=team.ana)
