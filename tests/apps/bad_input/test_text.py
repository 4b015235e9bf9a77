"""Markup, formulas, SQL, Jinja, paths, options and right-to-left text stay text, wherever people can type them."""

import csv
import io
import os
import re
import subprocess
import zipfile
from html import unescape
from html.parser import HTMLParser

import openpyxl
import pytest
import yaml
from django.urls import reverse
from psycopg import sql

from apps.accounts.models import User
from apps.chain.services import review, tables
from apps.exports.services import exporting
from apps.exports.services.repositories import add_repository
from apps.sources.connections import add_connection
from apps.workflow.state import state_of
from seshat_engine.exports.verify import verify
from tests.apps.builds.deploying import CSV, finished
from tests.apps.routes import world
from tests.apps.routes.finding import pages, read
from tests.apps.routes.growing import add_one_of_everything
from tests.apps.team import client_of

MIXED = "\"' x-bad=1><x-bad>{{191*733}}';--/../\u202eשלום"
TEXTS = [f"{start}{MIXED}" for start in ("=1+", "-", "@", "../")]
FORMULA, OPTION, _, PATH = TEXTS
EVALUATED = str(191 * 733)
STARTS_A_FORMULA = ("=", "+", "-", "@")


def with_a_column_of_them(content):
    header, *rows = csv.reader(io.StringIO(content.decode()))
    csv.writer(file := io.StringIO()).writerows([[*header, FORMULA], *([*r, TEXTS[n % 4]] for n, r in enumerate(rows))])
    return file.getvalue().encode()


def faults_in_html(content):
    found, parser = ["a tag"] if b"<x-bad" in content else [], HTMLParser()

    def on_tag(tag, attributes):
        found.extend(f"an attribute of <{tag}>" for name, _ in attributes if "x-bad" in name)

    def on_text(text):
        if "\u202e" in text and parser.lasttag not in ("textarea", "script"):
            found.append("an override")

    parser.handle_starttag, parser.handle_data = on_tag, on_text
    parser.feed(content.decode())
    return found


def faults_in_csv(content):
    cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row if MIXED in cell]
    assert cells
    return ["a formula" for cell in cells if cell.startswith(STARTS_A_FORMULA)]


def faults_in_xlsx(content):
    cells = [cell for row in openpyxl.load_workbook(io.BytesIO(content)).active for cell in row]
    assert FORMULA in [cell.value for cell in cells]
    return ["a formula" for cell in cells if cell.data_type == "f"]


CHECKS = {"html": faults_in_html, "csv": faults_in_csv, "spreadsheetml": faults_in_xlsx}


def test_the_checks_notice_text_that_became_more():
    assert faults_in_html(f'<a title="{MIXED}">.'.encode()) == ["a tag", "an attribute of <a>", "an override"]
    assert faults_in_html(b'<a title="" x-bad=1>') == ["an attribute of <a>"]
    assert faults_in_csv(with_a_column_of_them(b"id\n")) == ["a formula"]


@pytest.mark.lengthy
def test_every_page_and_download_shows_them_as_text(team, warehouse, settings, tmp_path, monkeypatch):
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    monkeypatch.setattr(world, "CSV", with_a_column_of_them(CSV))
    for person in (team.ana, team.gil, team.dee, team.max):
        person.full_name = f"{OPTION} {person.username}"
        person.save()
    arguments = world.arguments_for_routes(team, warehouse, tmp_path / "maps")
    add_one_of_everything(team, warehouse, tmp_path, arguments, FORMULA)
    position = list(state_of(world.TABLE).profile.by_name).index(FORMULA)
    more = [reverse("profile:column", args=[world.TABLE, position])]
    more += [reverse("reuse:download_sheet", args=[world.TABLE, "xlsx"])]
    client, faults = client_of(team.max), []
    for url in [*pages(arguments), *more]:
        reply = read(client, url, dict.fromkeys(("search", "q", "page", "sort", "next"), PATH) | {"column": FORMULA})
        if reply.status_code != 200:
            reply = read(client, url)
        content = reply.getvalue()
        found = [fault for kind, check in CHECKS.items() if kind in reply["Content-Type"] for fault in check(content)]
        if EVALUATED in re.findall(r"\w+", content.decode(errors="ignore")):
            found.append("a template's code")
        found += [f"the header {name}" for name, value in reply.items() if "<x-bad" in value or "../" in value]
        faults += [f"{url}: {fault}" for fault in set(found)]
    assert not faults, "\n".join(faults)
    shown = unescape(client.get(more[0]).text)
    assert all(text.replace("\u202e", r"\u202e") in shown for text in TEXTS)


def test_a_form_gives_them_back_as_they_were_typed(team):
    typed = {"table_id": MIXED, "columns": MIXED}
    page = unescape(client_of(team.ana).post(reverse("sources:scaffold"), typed).text)
    assert f'value="{MIXED}"' in page
    assert f"{MIXED}</textarea>" in page


def test_they_go_from_a_warehouse_to_git_unchanged(team, warehouse, tmp_path):
    place, values = sql.Identifier("bronze", PATH), sql.Literal(TEXTS)
    create = "CREATE TABLE {} AS SELECT n AS id, ({}::text[])[1 + n % 4] AS {} FROM generate_series(1, 40) n"
    warehouse.sql(sql.SQL(create).format(place, values, sql.Identifier(OPTION)))
    connection = add_connection(OPTION, warehouse.dsn(), actor=team.ada)
    job = finished(tables.add_warehouse_table(connection, "bronze", PATH, actor=team.ana))
    warehouse.sql(sql.SQL("DROP TABLE {}").format(place))
    assert not job.error
    table = job.table_id
    assert re.fullmatch("[a-z][a-z0-9_]*", table)

    team.ana.full_name, team.gil.full_name = f"--output={MIXED}", PATH
    User.objects.bulk_update([team.ana, team.gil], ["full_name"])
    team.edit(table, lambda source_map: setattr(source_map.column(OPTION), "reason", FORMULA))
    team.answer_all(table)
    review.approve(table, digest=team.submit(table), comment=FORMULA, actor=team.gil)

    remote, checkout = tmp_path / f"--upload-pack=$(touch ran);{MIXED.replace('/', '')}", tmp_path / "checkout"
    subprocess.run(["git", "init", "-q", "--bare", remote], check=True)
    repository = add_repository(OPTION, str(remote), "main", actor=team.ada)
    assert not finished(exporting.request_export(table, repository, include=["contract"], actor=team.ana)).error
    subprocess.run(["git", "clone", "-q", "-b", "main", remote, checkout], check=True)
    report = verify(checkout)
    assert not report.problems
    assert report.tables[0].statement.claim.clearance.approvals[0].name == PATH
    column = yaml.safe_load((checkout / "mappings" / table / "source-map.yaml").read_text())["columns"][1]
    assert (column["source_name"], column["reason"]) == (OPTION, FORMULA)
    for page in checkout.rglob("*.md"):
        assert not re.search("<x-bad|\u202e", re.sub("`[^`\u202e]*`", "", page.read_text())), page.name

    name, content = exporting.download(table, as_draft=False, actor=team.ana)
    assert all(
        re.fullmatch(r"(?!.*\.\.)[\w.][\w./-]*", one)
        for one in [name, *zipfile.ZipFile(io.BytesIO(content)).namelist()]
    )
