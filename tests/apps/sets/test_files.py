"""Many files at once, of which each becomes a table."""

from django.urls import reverse

from apps.sets.models import TableSet
from apps.sources.destruction import copies_of
from apps.sources.models import Delivery, Table
from apps.workflow.state import state_of
from tests.apps.sets.shop import FILES, RELATIONSHIPS, confirm, labels, send
from tests.apps.team import client_of, run_jobs

TOWNS, RAGGED = b"town_id,town\nT1,Giza\nT2,Lima\n", b"a,b\n1,2\n3,4\n5,6,7\n8,9\n"


def table_ids(table_set):
    return [table.pk for table in table_set.tables.all()]


def test_one_page_confirms_every_file_and_the_tables_are_then_related(team):
    ana = client_of(team.ana)
    page = send(ana, FILES, name="Shop")
    assert "Looks right: profile 4 tables" in page.text
    assert "made.up" not in page.text
    assert not Table.objects.exists()
    assert "Check how the files are read" in ana.get("/").text
    assert "Shop" not in client_of(team.max).get("/").text
    assert "You uploaded" not in ana.get(reverse("sources:add")).text
    assert "Profiling: 0 of 4 tables done" in confirm(ana, page).text
    run_jobs()
    table_set = TableSet.objects.get(name="Shop")
    assert (table_ids(table_set), labels(table_set)) == (sorted(FILES), RELATIONSHIPS)
    assert {state_of(name).bundle.open().provenance.reading_confirmed.name for name in FILES} == {"Ana Example"}
    assert confirm(ana, page).redirect_chain[-1][0] == table_set.get_absolute_url()  # Back, and again
    assert Table.objects.count() == 4


def test_a_bad_file_names_its_cause_and_the_others_go_on(team):
    ana = client_of(team.ana)
    page = send(ana, {"towns": TOWNS, "nothing": b"", "ragged": RAGGED})
    assert "nothing.csv is empty" in page.text
    assert "1 row with more fields than the header" in page.text
    assert "1 of your files is not in the set yet" in confirm(ana, page).text
    table_set = TableSet.objects.get()
    assert table_ids(table_set) == ["towns"]

    own_page = reverse("sets:file", args=[table_set.pk, table_set.waiting_files.get().pk])
    assert client_of(team.max).get(own_page).status_code == 404
    chosen = {"set_aside_ragged": "on", "done": "", "shown": ana.get(own_page).context["shown"]}
    page = ana.post(own_page, chosen, follow=True)
    assert "1 ragged row is set aside" in page.text
    confirm(ana, page)
    run_jobs()
    assert (table_ids(table_set), state_of("ragged").counts.row_count) == (["ragged", "towns"], 3)


def test_no_set_is_left_when_no_file_arrives(team):
    assert "nothing.csv is empty" in send(client_of(team.ana), {"nothing": b""}).text
    assert "Choose the files" in send(client_of(team.ana), {}).text
    assert not TableSet.objects.exists()


def test_a_taken_id_is_a_choice_and_a_refused_one_comes_back_as_typed(team):
    ana = client_of(team.ana)
    first = state_of(team.upload(TOWNS, "towns")).table.delivery
    page = send(ana, {"towns": TOWNS + b"T3,Oslo\n", "Towns": TOWNS, "roads": b"road\nA\n"})
    assert page.text.count("There is a table") == 1
    page = confirm(ana, page, roads={"id": "towns"})
    assert "roads.csv still waits. Id: Another table has this id" in page.text
    assert [line.new_id for line in page.context["lines"]] == ["towns"]
    assert table_ids(TableSet.objects.get()) == ["towns_2", "towns_3"]
    assert Table.objects.get(pk="towns").delivery == first


def test_a_file_can_be_the_new_data_of_a_table_outside_the_set(team):
    ana = client_of(team.ana)
    team.upload(TOWNS, "towns")
    confirm(ana, send(ana, {"towns": TOWNS + b"T3,Oslo\n"}), towns={"use": "towns"})
    run_jobs()
    assert (table_ids(TableSet.objects.get()), state_of("towns").counts.row_count) == (["towns"], 3)
    assert len(copies_of(Table.objects.get())) == 2  # so both can be destroyed


def test_a_file_that_the_page_did_not_show_is_not_confirmed_and_can_be_discarded(team):
    ana = client_of(team.ana)
    page = send(ana, {"towns": TOWNS})
    table_set = TableSet.objects.get()
    send(ana, {"later": TOWNS}, reverse("sets:add", args=[table_set.pk]))
    confirm(ana, page)
    assert table_ids(table_set) == ["towns"]
    ana.post(reverse("sets:discard", args=[table_set.pk, table_set.waiting_files.get().pk]))
    assert [str(one) for one in Delivery.objects.all()] == ["towns.csv"]


def test_files_for_one_table_with_different_headers_are_offered_as_a_set(team):
    ana, offer = client_of(team.ana), "Make a set, with a table for each file"
    assert offer not in send(ana, {"january": TOWNS, "february": TOWNS}, reverse("sources:add")).text
    page = send(ana, FILES, reverse("sources:add"))
    assert offer in page.text
    confirm(ana, ana.post(reverse("sets:split", args=[page.context["delivery"].pk]), follow=True))
    run_jobs()
    assert labels(TableSet.objects.get()) == RELATIONSHIPS
