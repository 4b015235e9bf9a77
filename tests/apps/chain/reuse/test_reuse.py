import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertNotContains

from apps.chain.services.maps import replace_map
from apps.mapping.models import TeamDefault
from apps.workflow.state import state_of
from seshat_engine.maps.document import Condition, Remap, RowFilter
from seshat_engine.maps.star.layout import gold_names
from seshat_engine.maps.steps import personal
from tests.apps.chain.questions.asking import FLAGGED, RULING, answer, rename
from tests.apps.team import client_of

SALES, LATER = "/tables/sales/reuse/", "/tables/later/reuse/"


@pytest.fixture
def ana(team):
    return client_of(team.ana)


def apply(client, at, preview):
    return client.post(f"{at}apply/", {"proposal": preview.context["signed"]}, follow=True)


def name_values(source_map):
    source_map.column("Item").value_map = [Remap(old="Wren", new="Finch")]
    for name, test in (("F8", {"test": "one_of", "values": ["Heron"]}), ("F9", {"test": "blank"})):
        source_map.row_filters.append(RowFilter(id=name, drop_when=[Condition(column="Item", **test)]))


def test_an_import_is_previewed_keeps_unknown_keys_and_is_refused_when_stale(team, sales, ana):
    edited = ana.get(f"{SALES}source-map.yaml").content + b"steward: {desk: 7}\n"

    def preview():
        return ana.post(f"{SALES}import/", {"map_file": SimpleUploadedFile("map.yaml", edited)})

    stale = preview()
    assertContains(stale, "steward")
    assert state_of(sales).draft.revision.number == 1
    team.edit(sales, rename("Item", "article"), actor=team.max)
    assertContains(apply(ana, SALES, stale), "changed this map after you opened it")
    assertContains(apply(client_of(team.max), SALES, preview()), "has expired")
    apply(ana, SALES, preview())
    assert state_of(sales).draft.source_map.to_plain()["steward"] == {"desk": 7}


def test_a_bad_file_is_refused_with_its_cause(team, sales, ana):
    for route, field, content, cause in [
        ("import", "map_file", b"\xff\xfe\x00", "not UTF-8"),
        ("import", "map_file", b"columns: [", "not valid YAML"),
        ("import", "map_file", b"columns: [{source_name: other}]", "shares no column"),
        ("sheet", "sheet", b"a,b\n1,2\n", "no column headed"),
    ]:
        assertContains(ana.post(f"{SALES}{route}/", {field: SimpleUploadedFile("file.csv", content)}), cause)
    assert client_of(team.gil).post(f"{SALES}import/").status_code == 403


def test_the_column_sheet_round_trips_and_decides_only_what_changed(sales, ana):
    def upload(name, content):
        return ana.post(f"{SALES}sheet/", {"sheet": SimpleUploadedFile(name, content)})

    assertContains(upload("sheet.xlsx", ana.get(f"{SALES}columns.xlsx").content), "Nothing would change")
    apply(ana, SALES, upload("sheet.csv", ana.get(f"{SALES}columns.csv").content.replace(b",item,", b",article,")))
    draft = state_of(sales).draft
    assert draft.source_map.column("Item").rename_to == "article"
    assert set(draft.decisions) == {(4, "Item")}


def test_another_tables_map_carries_over_without_its_rulings_or_gold_names(team, sales, ana):
    team.edit(sales, rename("Item", "article"))
    answer(team.oli, RULING)
    team.upload(table_id="later")
    apply(ana, LATER, ana.get(f"{LATER}table/", {"other": sales}))
    later = state_of("later")
    assert later.draft.source_map.column("Item").rename_to == "article"
    assert not later.draft.source_map.column("Customer Ref").is_kept
    assert (later.masked, later.draft.decisions) == (FLAGGED, {})
    assert not gold_names(later.draft.source_map) & gold_names(state_of(sales).draft.source_map)


def test_a_team_default_is_versioned_and_still_has_to_be_decided(team, sales, ana):
    form = {"step": 4, "name": "Shop names"}
    assertContains(ana.post(f"{SALES}defaults/", form), "Decide all of step 4 first")
    for silver_name in ("thing", "article"):
        team.edit(sales, rename("Item", silver_name))
        ana.post(f"{SALES}defaults/", form)
    second, first = TeamDefault.objects.all()
    team.edit(team.upload(table_id="later"))
    assert ana.get(f"{LATER}defaults/{first.pk}/").status_code == 409
    assertContains(apply(ana, LATER, ana.get(f"{LATER}defaults/{second.pk}/")), "Shop names, version 2")
    later = state_of("later").draft
    assert later.source_map.column("Item").rename_to == "article"
    assert (4, "Item") not in later.decisions
    assert client_of(team.dee).post(f"{LATER}defaults/{second.pk}/retire/").status_code == 403
    assertContains(ana.post(f"{LATER}defaults/{second.pk}/retire/", follow=True), "retired", count=2)


def test_values_of_a_column_flagged_later_stop_carrying_over(team, sales, ana):
    team.edit(sales, name_values)
    ana.post(f"{SALES}defaults/", {"step": 5, "name": "Shop filters"})
    team.upload(table_id="later")
    previews = [f"{LATER}defaults/{TeamDefault.objects.get().pk}/", f"{LATER}table/?other=sales"]
    for url in previews:
        assertContains(ana.get(url), "Heron")
    team.edit(sales, lambda source_map: setattr(source_map.column("Item"), "pii", True))
    for url in previews:
        page = ana.get(url)
        assertNotContains(page, "Heron")
        carried = str(page.context["proposal"].source_map.to_plain())
        assert "blank" in carried
        assert not any(value in carried for value in ("Heron", "Wren", "Finch"))


def test_a_default_key_does_not_restore_a_column_dropped_as_personal(team, sales, ana):
    team.edit(sales)
    ana.post(f"{SALES}defaults/", {"step": 2, "name": "Shop key"})
    later = state_of(team.upload(table_id="later"))
    dropped = personal.handle(later.profile, later.draft.source_map, ["Sale ID"], "drop")
    replace_map("later", dropped.to_plain(), seen_revision=1, actor=team.ana)
    page = ana.get(f"{LATER}defaults/{TeamDefault.objects.get().pk}/")
    assertContains(page, "It would keep Sale ID, which may identify a person.")
    assertContains(page, "Nothing would change")
