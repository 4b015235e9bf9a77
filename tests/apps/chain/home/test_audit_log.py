import html
import json
import re

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.tokens import create_token
from apps.audit import services as audit
from apps.audit.models import Event
from apps.chain.services import review
from apps.exports.models import Export
from apps.exports.services import exporting
from apps.jobs import services as jobs
from apps.reviews.models import Submission
from apps.workflow.state import state_of
from tests.apps.chain.review.moves import press, revoke, see
from tests.apps.exports.repositories import export, new_repository
from tests.apps.team import client_of, run_jobs


def found(person, search, route="home:audit", *arguments):
    return client_of(person).get(reverse(route, args=arguments), {"search": search}).context["lines"]


@pytest.mark.parametrize("is_from_release", [False, True])
def test_each_round_shows_its_own_reason_and_links_to_itself(team, sales, monkeypatch, is_from_release):
    if is_from_release:
        record = audit.record
        monkeypatch.setattr(audit, "record", lambda action, reason=None, **rest: record(action, **rest))
    team.prepare(sales)
    for reason in "Too <b>early</b>.", "Still early.":  # three rounds with one digest
        review.reject(sales, digest=team.submit(sales), reason=reason, actor=team.gil)
    team.approve(sales)
    first, second, third = (reverse("review:round", args=[sales, one.pk]) for one in Submission.objects.all())
    press(team.dee, "review:remark", sales, Submission.objects.first().pk, text="It was.")
    revoke(team, sales, "Loaded from postgres://etl:hunter2@dw/shop by mistake.")
    page = see(team.dee, "home:timeline", sales)
    assert [(line.event.headline, line.who, line.words, line.url) for line in page.context["lines"] if line.words] == [
        ("Map revoked", "Gil Example", "Loaded from postgres://etl:***@dw/shop by mistake.", third),
        ("Map commented", "Dee Example", "It was.", first),
        ("Map rejected", "Gil Example", "Still early.", second),
        ("Map rejected", "Gil Example", "Too <b>early</b>.", first),
    ]
    assertContains(page, "Too &lt;b&gt;early")
    assert [line.url for line in found(team.dee, "map submitted")] == [third, second, first]
    assert [line.url for line in found(team.dee, "STILL early", "home:timeline", sales)] == [second]
    download = see(team.dee, "home:audit_export").getvalue().decode()
    assert ("Still early." in download, "hunter2" in download) == (not is_from_release, False)


def test_a_letter_whose_capital_is_two_letters_finds_only_itself(team, sales):
    for name in "Straße", "Strase":
        audit.record("token.created", actor=team.ana, subject=team.ana, name=name)
    assert len(found(team.ana, "straße")) == 1


def test_a_reason_cannot_start_a_line_of_the_download(team, approved):
    revoke(team, approved, "=1+1\n=2+2\r@SUM(1)")
    lines = see(team.dee, "home:audit_export").getvalue().decode().splitlines()
    assert {line[0] for line in lines} == {"{"}
    assert json.loads(lines[-1])["details"]["reason"].startswith("=1+1\n")


def test_every_line_is_found_by_all_that_it_shows_and_its_link_opens(team, revenue, tmp_path, settings):
    settings.TIME_ZONE = "Asia/Kolkata"
    team.gil.full_name = "Gil O'Émile"
    team.gil.save()
    name = new_repository(team, tmp_path / 'Café "a\\b" 100%').name
    token = create_token(team.ana, name="CI", actor=team.ana)
    bearer = {"Authorization": f"Bearer {token}"}
    source_map = client_of(team.ana).get("/api/v1/tables/sales/map").json()
    export(team, name)
    revoke(team, "sales", 'The "totals"; all, wrong.')
    source_map["map"]["columns"][0]["reason"] = "By a program."
    client_of(team.ana).put("/api/v1/tables/sales/map", source_map, "application/json", headers=bearer)
    run_jobs()
    page = see(team.ada, "home:audit")
    assertContains(page, "by token")
    rows = re.findall(r"<tr>(.*?)</tr>", page.text.partition("<tbody>")[2], re.DOTALL)
    for row, line in zip(rows, page.context["lines"], strict=True):
        shown = html.unescape(re.sub(r"<[^>]*>", "", row))
        assert line.event in [one.event for one in found(team.ada, shown)], shown
    for url in {line.url for line in page.context["lines"]}:
        assert client_of(team.ada).get(url).status_code == 200, url
    commit = Export.objects.first().commit
    assert [line.event.details["commit"] for line in found(team.ada, commit[:10])] == [commit]
    assert {line.event.actor for line in found(team.ada, "o'émile")} == {"gil"}
    assert found(team.ada, f"{state_of('sales').digest[:12]} nothing-like-it") == []
    assertNotContains(see(team.ana, "home:audit"), reverse("accounts:people"))


def test_a_failed_or_cancelled_job_is_logged_once_with_its_cause(team, approved, tmp_path):
    away = new_repository(team, tmp_path / "away")
    cancelled = exporting.request_export(approved, away, actor=team.ana)
    for _ in range(2):
        press(team.max, "jobs:cancel", cancelled.pk)
    (tmp_path / "away").rename(tmp_path / "moved")
    export(team, "away")
    jobs.cancel(jobs.enqueue("profile", table_id=approved, actor=None), actor=team.ana)
    profile, failed, stopped = see(team.gil, "home:timeline", approved).context["lines"][:3]
    assert [(line.event.headline, line.who, line.details) for line in (stopped, failed, profile)] == [
        ("Export cancelled", "Max Example", [("repository", "away")]),
        ("Export failed", "Ana Example", [("repository", "away")]),
        ("Profile cancelled", "Ana Example", []),
    ]
    assert "There is no git repository" in failed.words
    assert failed.url == reverse("exports:table", args=[approved])
    assert Event.objects.filter(action="export.cancelled").count() == 1
