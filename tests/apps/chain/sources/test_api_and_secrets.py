import tempfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from pytest_django.asserts import assertContains

from apps.accounts.tokens import create_token, user_for_token
from apps.chain.services import tables
from apps.core.errors import Forbidden
from apps.sources.connections import add_connection
from apps.sources.models import Delivery
from tests.apps.team import client_of, run_jobs
from tests.warehouse import READER

PASSWORD = READER.split(":")[1]


def token_of(person):
    return create_token(person, name="test", days=1, actor=person)


def upload(token, content=b"item,amount\nTea,2\n", **fields):
    files = {"files": SimpleUploadedFile("tea.csv", content)}
    return Client(headers={"Authorization": f"Bearer {token}"}).post("/api/v1/uploads", files | fields)


def test_a_token_may_upload_but_only_a_person_confirms(team):
    token = token_of(team.ana)
    reply = upload(token)
    assert reply.status_code == 201
    with pytest.raises(Forbidden, match="A token cannot"):
        tables.add_uploaded_table(Delivery.objects.get(), "tea", actor=user_for_token(token))
    assertContains(client_of(team.ana).get(reply.json()["confirm_at"]), "Tea")


def test_bad_uploads_are_refused(team):
    token = token_of(team.ana)
    replies = [upload("unknown"), upload(token_of(team.gil)), upload(token, b""), upload(token, table="absent")]
    assert [reply.status_code for reply in replies] == [401, 403, 422, 404]
    assert not Delivery.objects.exists()


def test_a_script_is_refused_by_the_size_it_declares(team, monkeypatch):
    monkeypatch.setenv("SESHAT_WEB_MAX_FILE_BYTES", "20")
    reply = upload(token_of(team.ana), b"x" * 2**21)
    assertContains(reply, "This upload is over the limit of 20 bytes", status_code=422)
    assert len(reply.wsgi_request.environ["wsgi.input"]) > 2**21  # none of it was read


def test_connections_are_listed_in_pages_without_passwords(team, warehouse):
    for name in "abc":
        add_connection(name, warehouse.dsn(), actor=team.ada)
    listed = client_of(team.ana).get("/api/v1/connections?limit=1&offset=1").json()
    assert listed == {"count": 3, "items": [{"name": "b", "address": f"reader@127.0.0.1:{warehouse.port}/postgres"}]}
    assert client_of(team.ana).get("/api/v1/repositories").json().keys() == {"count", "items"}


def test_no_row_value_or_password_is_stored_in_the_clear(team, warehouse, settings, tmp_path, monkeypatch):
    settings.UPLOAD_FOLDER = settings.SNAPSHOT_FOLDER = tmp_path
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    add_connection("shop", warehouse.dsn(), actor=team.ada)
    content = b"sale_id,item,email\n" + b"".join(b"%d,Quokka tea,wombat%d@example.org\n" % (n, n) for n in range(99))
    ana, url = client_of(team.ana), upload(token_of(team.ana), content).json()["confirm_at"]
    page = ana.get(url)
    assertContains(page, "Quokka")
    ana.post(url, {"confirm": "", "table_id": "tea", "shown": page.context["shown"]})
    run_jobs()
    assertContains(client_of(team.gil).get("/tables/tea/profile/rows/"), "Quokka")

    stored = [path.read_bytes() for path in Path(tmp_path).rglob("*") if path.is_file()]
    assert len(stored) == 3  # the upload, its parsed rows and the snapshot
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT t::text FROM "{table}" t')
            stored += [text.encode() for (text,) in cursor.fetchall()]
    everything = b"\n".join(stored)
    assert b"sale_id" in everything
    for secret in (b"Quokka", b"wombat", PASSWORD.encode()):
        assert secret not in everything
        assert secret.hex().encode() not in everything  # as bytea is written
