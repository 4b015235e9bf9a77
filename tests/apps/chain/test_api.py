import pytest

from apps.audit.models import Event
from apps.workflow.state import state_of
from tests.apps.calling import caller, send
from tests.apps.team import client_of


def test_a_map_goes_round_with_its_unknown_keys_and_without_a_typed_reviewer(team, sales):
    api = caller(team.ana)
    body = api.get(f"/api/v1/tables/{sales}/map").json()
    body["map"]["meta"] |= {"ticket": "DW-7", "reviewed_by": "Gil Example"}
    assert send(api, "PUT", f"/tables/{sales}/map", body).json() == {"revision": 2}
    meta = api.get(f"/api/v1/tables/{sales}/map").json()["map"]["meta"]
    assert (meta["ticket"], meta.get("reviewed_by")) == ("DW-7", None)
    assert not state_of(sales).draft.undecided
    assert Event.objects.filter(action="map.revised").last().via_token
    assert send(api, "PUT", f"/tables/{sales}/map", body).status_code == 409


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"columns": "all"}, "columns"),
        ({"columns": [], "meta": {"table_id": "other"}}, "table_id"),
        ({"columns": [{"source_name": "a\0"}]}, "NUL"),
    ],
)
def test_what_is_not_this_tables_map_is_refused_with_the_cause(team, sales, document, cause):
    reply = send(caller(team.ana), "PUT", f"/tables/{sales}/map", {"revision": 1, "map": document})
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
    assert state_of(sales).draft.revision.number == 1


def test_a_token_never_answers_though_its_owner_may(team, sales):
    team.edit(sales)
    path, body = f"/tables/{sales}/questions/{state_of(sales).questions.open_items[0].id}/answer", {"confirm": True}
    assert send(caller(team.gil), "POST", path, body).status_code == 403
    assert send(client_of(team.gil), "POST", path, body | {"subject": "0" * 64}).status_code == 409
    assert send(client_of(team.gil), "POST", path, body).status_code == 200


def test_the_profile_masks_personal_columns(team, sales):
    reply = caller(team.ana).get(f"/api/v1/tables/{sales}/profile")
    columns = {column["name"]: column for column in reply.json()["columns"]}
    assert columns["Customer Email"]["values"] is None
    assert columns["Sale ID"]["values"]["top"]
    assert "@example.com" not in reply.text


def test_tables_are_listed_a_page_at_a_time(team, sales):
    team.upload(b"id\n1\n", "areas")
    page = caller(team.dee).get("/api/v1/tables", {"limit": 1, "offset": 1}).json()
    assert page["count"] == 2
    assert [(row["id"], row["owner"], row["row_count"]) for row in page["items"]] == [("sales", "ana", 300)]


def test_a_malformed_body_is_bad_input(team):
    assert caller(team.ada).post("/api/v1/connections", "{", content_type="application/json").status_code == 422


@pytest.mark.parametrize("listing", ["tables", "connections", "repositories"])
def test_an_offset_beyond_any_table_is_refused(team, listing):
    api = caller(team.ana)
    assert api.get(f"/api/v1/{listing}?offset={2**63 - 1}").json()["items"] == []
    assert api.get(f"/api/v1/{listing}?offset={2**63}").status_code == 422
