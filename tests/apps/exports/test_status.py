"""What the app says of a table's repositories is what git says."""

import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from pytest_django.asserts import assertContains, assertNotContains

from apps.audit.models import Event
from apps.chain.services import review
from apps.exports.hooks import HOOKS
from apps.exports.models import BranchCheck, Export
from apps.jobs.models import Job
from apps.workflow.models import InboxItem, TableStatus
from apps.workflow.state import state_of
from seshat_engine.exports.git.push import create_local_repository
from seshat_engine.exports.verify import verify
from tests.apps.chain.review.moves import gate_in, git, press, revoke, see, widen
from tests.apps.exports.repositories import check, edit_by_hand, export, merge, new_repository, with_pull_requests
from tests.apps.team import run_jobs

NOTES, QUESTIONS, STATUS = (
    f"mappings/sales/{name}" for name in ("assumptions.md", "unresolved-questions.md", "readiness-status.yaml")
)


def home(team):
    """The table's row on the home page, as text."""
    row = see(team.ana, "home").text.partition("<tbody>")[2].partition("</tbody>")[0]
    return " ".join(re.sub(r"<[^>]*>", " ", row).split())


def branch_to_merge(team):
    [branch] = set(re.findall(r"Merge <code>(.*?)</code>", see(team.ana, "exports:table", "sales").text))
    return branch


def approve_again(team):
    review.approve("sales", digest=team.submit("sales"), comment="", actor=team.gil)


def test_the_same_map_approved_again_is_not_in_git_until_it_is_exported_again(team, approved, local):
    export(team)
    assert "Approved, in git" in home(team)
    revoke(team, approved)
    run_jobs()
    assert "Revoked Ana Example Revoked by Gil Example." in home(team)
    assertContains(see(team.ana, "exports:table", approved), "approved, revoked since")
    approve_again(team)
    assert (gate_in(local), "in git" in home(team), "Export to git" in home(team)) == ("OPEN", False, True)
    assertContains(see(team.ana, "exports:table", approved), "revoked, gate OPEN")
    assertContains(export(team), "the approval in force")
    assert (gate_in(local), "Approved, in git" in home(team)) == ("CLEARED", True)


def test_a_repository_that_lacks_the_approval_is_named(team, approved, local, tmp_path):
    new_repository(team, tmp_path / "away")
    export(team), export(team, "away")
    team.edit(approved, widen(15))
    team.approve(approved)
    assert "in git" not in home(team)
    assertContains(export(team), "an earlier approval", count=1)
    assert "Approved, in git Ana Example away does not have it." in home(team)
    export(team, "away")
    assert "does not have it" not in home(team)


def test_a_branch_is_not_in_git_until_it_is_seen_merged(team, approved, tmp_path):
    hosted = with_pull_requests(team, tmp_path / "hosted")
    export(team, "hosted"), check(team)
    assert "Approved Ana Example Not yet seen merged into main of hosted." in home(team)
    assert list(HOOKS.files_in_git(state_of(approved))) == []
    merge(hosted, branch_to_merge(team))
    assertNotContains(check(team), "Merge <code>")
    check(team)
    assert "Approved, in git" in home(team)
    assert list(HOOKS.files_in_git(state_of(approved))) == [set(Export.objects.get().written.values())]
    assert Event.objects.filter(action="export.found_merged").count() == 1


def test_a_revocation_that_was_never_merged_is_to_be_closed_once_the_map_is_approved_again(team, approved, tmp_path):
    hosted = with_pull_requests(team, tmp_path / "hosted")
    export(team, "hosted")
    merge(hosted, branch_to_merge(team))
    for _ in range(2):
        revoke(team, approved)
        run_jobs()
        revocation = branch_to_merge(team)
        approve_again(team)
        assertContains(export(team, "hosted"), f"<code>{revocation}</code> if it is still open, and any older one")
        assert f"Do not merge {revocation}" in home(team)
    merge(hosted, revocation)
    check(team)
    assert "in git" not in home(team)


def test_the_branch_that_the_page_names_does_what_it_says_in_every_round(team, approved, tmp_path):
    hosted = with_pull_requests(team, tmp_path / "hosted")
    for _ in range(2):  # the second round writes the same files as the first
        export(team, "hosted")
        merge(hosted, branch_to_merge(team))
        assert gate_in(hosted) == "CLEARED"
        revoke(team, approved)
        run_jobs()
        assert "The revoked approval can stay in hosted" in home(team)
        page, branch = see(team.ana, "exports:table", approved), branch_to_merge(team)
        assertContains(page, "CLEARED for a revoked approval")
        assert ("-revoked-" in branch, branch in page.context["clone"]) == (True, True)
        merge(hosted, branch)
        check(team)
        assert (gate_in(hosted), "can stay" in home(team)) == ("OPEN", False)
        approve_again(team)


def test_a_revocation_needs_no_merge_where_the_approval_was_never_merged(team, approved, tmp_path):
    hosted = with_pull_requests(team, tmp_path / "hosted")
    export(team, "hosted")
    proposed = branch_to_merge(team)
    revoke(team, approved)
    run_jobs()
    assertNotContains(see(team.ana, "exports:table", approved), "Merge <code>")
    merge(hosted, proposed)
    assert gate_in(hosted) == "OPEN"


def test_notes_added_by_hand_do_not_stop_a_revocation(team, approved, local, tmp_path):
    export(team)
    for folder, path in ("one", NOTES), ("two", QUESTIONS):
        edit_by_hand(local, path, tmp_path / folder, lambda text: f"{text}\nAsk finance.\n")
    revoke(team, approved)
    run_jobs()
    assert gate_in(local) == "OPEN"
    assertNotContains(see(team.gil, "review:page", approved), "has not reached")
    assert "Ask finance." in git(local.url, "show", f"main:{NOTES}")
    assert Event.objects.get(action="export.overwrote").details["paths"] == [QUESTIONS]
    git(tmp_path, "clone", local.url, "after")
    assert verify(tmp_path / "after").problems == []
    approve_again(team)
    assertContains(export(team), f"<li><code>{NOTES}</code>")


def test_a_revocation_does_not_overwrite_a_map_that_we_never_exported(team, approved, local, tmp_path):
    theirs = new_repository(team, tmp_path / "theirs")
    export(team)
    git(local.url, "push", theirs.url, "main")
    edit_by_hand(theirs, QUESTIONS, tmp_path / "one")
    revoke(team, approved)
    assertContains(export(team, "theirs"), "so the export stopped")


def test_a_late_revocation_is_sent_as_one_and_exports_no_later_approval(team, approved, local, tmp_path):
    export(team)
    Path(local.url).rename(tmp_path / "moved")
    revoke(team, approved)
    run_jobs()
    approve_again(team)
    assert "Approved Ana Example The repository local has not had the revocation yet." in home(team)
    assert TableStatus.objects.get().tone == "warn"
    (tmp_path / "moved").rename(local.url)
    press(team.gil, "exports:resend", approved)
    run_jobs()
    assert (gate_in(local), "Approved Ana Example Export to git" in home(team)) == ("OPEN", True)


def test_a_revocation_that_someone_reverts_in_git_is_owed_again(team, approved, local):
    export(team)
    revoke(team, approved)
    run_jobs()
    git(local.url, "update-ref", "refs/heads/main", "main^")
    assertContains(check(team), "has not reached")
    press(team.gil, "exports:resend", approved)
    run_jobs()
    assert (gate_in(local), "has not had" in home(team)) == ("OPEN", False)


@pytest.mark.parametrize(("path", "notice"), [(NOTES, export), (STATUS, check)])
def test_an_approval_that_was_edited_by_hand_is_not_in_git(team, approved, local, tmp_path, path, notice):
    export(team)
    edit_by_hand(local, STATUS, tmp_path / "one", lambda text: f"{text}next_action: Build silver.\n")
    check(team)
    assert "Approved, in git" in home(team)
    edit_by_hand(local, path, tmp_path / "two", lambda text: text.replace("Example", "Else"))
    assertContains(notice(team), "CLEARED, but changed by hand")
    assert "Approved Ana Example Its files in local were changed by hand." in home(team)


def test_a_repository_that_is_gone_or_replaced_does_not_count(team, approved, tmp_path):
    away = new_repository(team, tmp_path / "away")
    export(team, "away")
    shutil.move(away.url, tmp_path / "moved")
    assertContains(check(team), "could not be read")
    assert "Approved Ana Example away could not be read." in home(team)
    create_local_repository(tmp_path / "empty")
    for folder, branch, is_in_git in ("moved", "main", True), ("moved", "other", False), ("empty", "main", False):
        press(team.ada, "exports:change", away.pk, url=tmp_path / folder, branch=branch)
        run_jobs()
        assert ("in git" in home(team)) == is_in_git
    assertContains(see(team.ana, "exports:table", approved), "no approval")


def test_a_repository_cannot_be_removed_under_its_first_export(team, approved, tmp_path):
    away = new_repository(team, tmp_path / "away")
    press(team.ana, "exports:start", approved, repository="away")
    assertContains(press(team.ada, "exports:remove", away.pk), "under way", status_code=409)


def test_a_draft_says_how_its_review_stands(team, sales, local):
    def exported(what=""):
        export(team, what=what)
        return " ".join(git(local.url, "show", f"{Export.objects.last().branch}:{STATUS}").split())

    team.prepare(sales)
    assert "has not been submitted" in exported()
    digest = team.submit(sales)
    assert "Waiting for Gil Example." in exported()
    review.reject(sales, digest=digest, reason="Quince Example is in it.", actor=team.gil)
    said = [exported()]
    review.withdraw(sales, digest=team.submit(sales), actor=team.ana)
    said.append(exported())
    team.submit(sales)
    team.edit(sales, widen(15))
    said.append(exported())
    team.approve(sales)
    team.edit(sales, widen(16))
    said.append(exported("draft"))
    team.approve(sales)
    revoke(team, sales)
    team.edit(sales, widen(17))
    said.append(exported())
    endings = (
        "Gil Example rejected",
        "Ana Example withdrew",
        "A change withdrew",
        "was approved. The map",
        "revoked the",
    )
    for text, ending in zip(said, endings, strict=True):
        assert (ending in text, "not been submitted" in text, "Quince" in text) == (True, False, False)


def test_the_statuses_that_the_release_stored_are_corrected(team, approved, local, tmp_path):
    migration = import_module("apps.exports.migrations.0003_correct_stored_statuses")

    def upgraded(**as_released):
        TableStatus.objects.update(**as_released)
        migration.correct_stages(apps, None)
        return TableStatus.objects.get().stage

    export(team)
    assert upgraded(stage="exported") == "exported"
    revoke(team, approved)
    run_jobs()
    assert upgraded(stage="rejected") == "revoked"
    InboxItem.objects.all().delete()
    migration.queue_jobs(apps, None)
    run_jobs()
    assert "The totals are wrong." in InboxItem.objects.of(team.ana).get(kind="news").text
    approve_again(team)
    hosted = with_pull_requests(team, tmp_path / "hosted")
    export(team, "hosted")
    merge(hosted, branch_to_merge(team))
    assert (upgraded(stage="exported"), BranchCheck.objects.exists()) == ("approved", False)
    migration.queue_jobs(apps, None)
    run_jobs()
    assert (TableStatus.objects.get().stage, Job.objects.exclude(state="done").count()) == ("exported", 0)
