"""What must hold when deliveries are undone, corrected, stopped or sent in archives."""

import io
import zipfile

import pytest
from django.urls import reverse

from apps.chain.services import delivering, housekeeping, intake, renames, tables
from apps.core.errors import Conflict, Forbidden
from apps.feeds.actions import ways_to_mend
from apps.feeds.tasks import watch
from apps.jobs import services as jobs
from apps.sources import deliveries
from apps.sources.connections import add_connection
from apps.sources.models import Upload
from apps.workflow.state import state_of
from seshat_engine.errors import InputError
from seshat_engine.readers.inputs import ReadOptions
from tests.apps.chain.sources.feeding import append, confirm_by_api, holds, script_of
from tests.apps.feeds.months import HEADER, month, months, period_of
from tests.apps.feeds.watching import accept, feed_of, listed, open_kinds, page, take_back, told
from tests.apps.team import client_of, run_jobs


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"{name}.csv", text)
    return content.getvalue()


def stores(number, odd=None):
    lines = month(number, header="").splitlines(keepends=True)
    headers = {store: HEADER.replace("Amount", "Net") if store == odd else HEADER for store in range(4)}
    return zipped(**{f"store{store}": header + "".join(lines[store::4]) for store, header in headers.items()})


def test_taking_back_what_mended_a_loss_opens_it_again(team, till):
    team.deliver(till, month(3), mode="replace")
    team.deliver(till, months(1, 2, 3), mode="replace")
    assert open_kinds(till) == []
    take_back(team, till, 3)
    assert open_kinds(till) == ["rows_lost"]
    take_back(team, till, 2)
    assert open_kinds(till) == []


def test_taking_back_what_mended_a_month_in_cents_opens_it_again(team, till):
    team.deliver(till, month(3, cents=True))
    team.deliver(till, month(3), **period_of(3))
    take_back(team, till, 3)
    assert open_kinds(till) == ["scale"]


def test_whoever_corrects_a_reading_cannot_accept_what_that_does(team, till):
    confirm_by_api(client_of(team.max), append(client_of(team.max), month(3).replace(",", ";").encode()))
    run_jobs()
    team.deliver(till, month(4))
    correction = deliveries.reopen(state_of(till).table, 2, actor=team.max)
    deliveries.set_read_options(correction.uploads.get(), ReadOptions(set_aside_lines=[*range(2, 60)]), actor=team.max)
    delivering.confirm(till, correction, actor=team.max)
    run_jobs()
    assert {tuple(one.raised_in.deliveries) for one in feed_of(till).acceptable} == {(2,)}
    with pytest.raises(Forbidden, match="You sent this data"):
        accept(till, team.max)


@pytest.mark.parametrize("ending", ["taken back", "sent again"])
def test_a_file_that_could_not_be_read_is_told_of_until_it_is_dealt_with(team, till, monkeypatch, ending):
    def fail(*_):
        raise InputError("Line 9,000,000 has too many fields.")

    sent = append(script_of(team.ana), month(3).encode(), "march.csv").json()
    Upload.objects.filter(delivery=sent["id"]).update(row_count=None)  # as for a large file
    with monkeypatch.context() as patched:
        patched.setattr(intake, "rows_of", fail)
        run_jobs()
    team.deliver(till, month(4))
    assert listed(team, till)["verdict"] == "not taken in"
    assert "Delivery 2 could not be read, so the table lacks its rows." in told(team.ana)
    take_back(team, till, 2) if ending == "taken back" else team.deliver(till, month(3), name="march.csv")
    assert not any("could not be read" in text for text in told(team.ana))


def test_a_cancelled_profile_is_told_of_until_the_table_is_profiled(team, till):
    team.deliver(till, month(3))
    jobs.cancel(delivering.take_back(till, 2, actor=team.ana), actor=team.ana)
    watch()
    assert listed(team, till)["verdict"] == "not taken in"
    assert told(team.ana) == ["The last change of the deliveries was not taken in."]
    assert "Profile again" in page(team.ana, till).text
    tables.profile_again(till, actor=team.ana)
    run_jobs()
    assert (listed(team, till)["verdict"], told(team.ana), holds()[0]) == ("routine", [], 168)


def test_a_delivery_that_archiving_stopped_is_taken_in_when_the_table_is_back(team, till):
    append(script_of(team.ana), month(3).encode())
    housekeeping.archive(till, actor=team.ana)
    housekeeping.bring_back(till, actor=team.ana)
    run_jobs()
    assert holds()[0] == 252


def test_a_zip_that_leaves_out_another_store_waits(team, till):
    team.deliver(till, stores(3, odd=3), name="2024-03.zip")
    assert "store1.csv would be left out" in append(script_of(team.ana), stores(4, odd=1), "2024-04.zip").text


def test_a_file_is_known_inside_a_zip(team, till):
    team.deliver(till, zipped(mar=month(3), apr=month(4)), name="a.zip")
    script = script_of(team.ana)
    replies = append(script, month(4).encode()), append(script, zipped(apr=month(4), may=month(5)), "b.zip")
    assert [reply.status_code for reply in replies] == [409, 409]


def test_a_period_can_be_sent_again_with_most_of_its_files_unchanged(team, till):
    lines = month(3, header="").splitlines(keepends=True)
    north, south = HEADER + "".join(lines[::2]), HEADER + "".join(lines[1::2])
    team.deliver(till, zipped(north=north, south=south), name="march.zip")
    job = team.deliver(till, zipped(north=north, south=south.replace("Visa", "Cash")), name="march.zip", **period_of(3))
    assert (job.error, holds()[0]) == ("", 252)


def test_a_rename_that_a_period_rests_on_cannot_be_undone(team, till):
    header = HEADER.replace("Sold On", "Day")
    team.deliver(till, month(3, header=header), new_names={"Sold On": "Day"})
    team.deliver(till, month(2, header=header), **period_of(2))
    with pytest.raises(Conflict, match="Delivery 3 replaced a period"):
        renames.undo(till, state_of(till).table.renames.get().pk, actor=team.ana)


def test_undoing_a_rename_lifts_no_mask(team, till):
    team.deliver(till, month(3, header=HEADER.replace("Receipt", "Ref")), new_names={"Receipt": "Ref"})
    for is_personal in (True, False):
        team.edit(till, lambda source_map, on=is_personal: setattr(source_map.column("Ref"), "pii", on))
    renames.undo(till, state_of(till).table.renames.get().pk, actor=team.ana)
    run_jobs()
    assert "Receipt" in state_of(till).masked
    assert "R1-7" not in client_of(team.ana).get(reverse("feeds:rows", args=[till]), {"delivery": 1}).text


def test_files_from_before_a_warehouse_never_return(team, till, warehouse):
    connection = add_connection("dw", warehouse.dsn(), actor=team.ada)
    jobs.stop(tables.read_from_warehouse(till, connection, "bronze", "sales", actor=team.ana))
    team.deliver(till, months(7, 8), mode="replace")
    with pytest.raises(Conflict, match="No rows would be left"):
        take_back(team, till, 2)


def test_each_doubted_delivery_can_be_taken_back_and_the_newest_comes_first(team, till):
    team.deliver(till, month(3, cents=True))
    team.deliver(till, month(4, cents=True))
    assert [one.title for one in ways_to_mend(feed_of(till))][:2] == ["Take delivery 3 back", "Take delivery 2 back"]
    take_back(team, till, 3)
    assert [one["kind"] for one in listed(team, till)["items"][1]["findings"]] == ["scale"]


def test_a_script_that_reads_a_metric_is_warned_of_open_findings(team, till):
    ana, definition = client_of(team.ana), {"name": "Takings", "aggregation": "sum", "column": "amount"}
    metric = ana.post(f"/api/v1/tables/{till}/metrics", definition, "application/json").json()["id"]
    team.deliver(till, month(3, cents=True))
    while (reply := ana.get(f"/api/v1/metrics/{metric}/values")).status_code == 202:
        run_jobs()
    assert "has open findings" in reply.json()["warning"]
