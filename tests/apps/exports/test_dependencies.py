"""An export carries the tables that it relies on, and leaves none reading as approved on rules that are gone."""

import io
import zipfile

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from apps.audit.models import Event
from apps.builds.services import checkpoints
from apps.core.errors import Conflict, Forbidden
from apps.exports.copies import awaiting_revocation, copy_in
from apps.exports.models import Export
from apps.exports.services import checks, exporting
from apps.sources.models import Connection, Table
from apps.workflow.state import state_of
from seshat_engine.exports.verify import verify
from seshat_engine.sql.blueprint import BuildOptions
from tests.apps.chain.review.moves import gate_in, git, revoke, see
from tests.apps.exports.repositories import merge, with_pull_requests
from tests.apps.golden_set import approve_golden_set, revise
from tests.apps.team import run_jobs
from tests.golden.exporting import SET
from tests.seshat_engine.exports.test_lookups import shout_categories, shout_names

pytestmark = pytest.mark.lengthy


@pytest.fixture
def golden_set(team):
    approve_golden_set(team)


def export(team, table, repository, *include):
    job = exporting.request_export(table, repository, include=include, actor=team.ana)
    run_jobs()
    job.refresh_from_db()
    assert job.state == "done", job.error
    return Export.objects.filter(table=table).last()


def approved_in(repository, folder):
    """The tables that `verify` finds approved. The kit must read the same."""
    git(folder, "clone", repository.url, checkout := folder / f"clone-{len(list(folder.iterdir()))}")
    report = verify(checkout)
    assert report.problems == []
    approved = {table.table_id for table in report.tables if table.is_approved}
    assert approved == {table for table in SET if gate_in(repository, table_id=table) == "CLEARED"}
    return approved


def test_a_fact_takes_each_tables_approval_in_force_with_the_same_parts(team, golden_set, local, tmp_path):
    team.edit("products", shout_names)
    page = see(team.ana, "exports:table", "lines")
    assert [one.table_id for one in page.context["along"]] == ["rates", "purchases", "products"]
    assertContains(page, "Its newer draft stays behind", count=1)

    commit = export(team, "lines", local, "sql", "contract").commit
    assert (approved_in(local, tmp_path), git(local.url, "rev-list", "main").split()) == (set(SET), [commit])
    assert all(copy_in(local, state_of(table)).has_approval for table in SET)
    assert "letter_case" not in git(local.url, "show", "main:mappings/products/source-map.yaml")
    paths = git(local.url, "ls-tree", "-r", "--name-only", "main")
    assert (paths.count("_create_silver_"), paths.count("contract.odcs.yaml")) == (4, 4)
    assert export(team, "lines", local, "sql", "contract").commit == export(team, "lines", local).commit == commit


def test_a_zip_has_them_too_and_says_which_table_is_not_ready(team, golden_set, tmp_path):
    _, content = exporting.download("lines", as_draft=False, actor=team.gil)
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / "maps")
    report = verify(tmp_path / "maps")
    assert (report.problems, len(report.tables), Event.objects.filter(action="map.downloaded").count()) == ([], 4, 4)
    checkpoints.look_for_collisions("lines", actor=team.ana)
    run_jobs()
    with pytest.raises(Conflict, match="rates has to go along, and is not ready: Nobody has looked"):
        exporting.download("lines", as_draft=False, include=["sql"], actor=team.gil)


def test_a_fact_that_was_reopened_reads_so_once_the_cause_is_exported(team, golden_set, local, tmp_path):
    export(team, "lines", local, "sql")
    revise(team, "products", shout_categories)
    assert export(team, "lines", local).state == "draft"
    assert approved_in(local, tmp_path) == set(SET)  # the earlier set, which still fits together
    assertContains(see(team.ana, "exports:table", "products"), "sets its gate to OPEN")

    export(team, "products", local, "sql")
    assert approved_in(local, tmp_path) == set(SET) - {"lines"}
    assert not copy_in(local, state_of("lines")).reads_cleared
    assertNotContains(see(team.ana, "exports:table", "products"), "sets its gate to OPEN")

    team.approve("lines")
    export(team, "lines", local, "sql")
    assert approved_in(local, tmp_path) == set(SET)


def test_a_revocation_reaches_each_table_in_one_commit_and_a_new_approval_follows(team, golden_set, local, tmp_path):
    export(team, "lines", local, "sql")
    revoke(team, "rates")
    run_jobs()
    assert (approved_in(local, tmp_path), git(local.url, "rev-list", "--count", "main")) == ({"products"}, "2\n")
    assert [awaiting_revocation(state_of(table)) for table in SET] == [[]] * 4

    team.edit("rates", lambda source_map: setattr(source_map.meta, "grain", "one row = one rate"))
    team.approve_together("lines")
    export(team, "lines", local, "sql")
    assert approved_in(local, tmp_path) == set(SET)


def test_with_pull_requests_one_branch_has_the_set_and_its_revocation(team, golden_set, tmp_path):
    hosted = with_pull_requests(team, tmp_path / "hosted.git")
    merge(hosted, export(team, "products", hosted).branch)
    branch = export(team, "lines", hosted).branch
    to_merge = {table: one.branch for table in SET if (one := copy_in(hosted, state_of(table)).to_merge)}
    assert to_merge == dict.fromkeys(["rates", "purchases", "lines"], branch)
    merge(hosted, branch)
    for table in SET:
        checks.request_checks(table, actor=team.ana)
    run_jobs()
    assert all(copy_in(hosted, state_of(table)).has_approval for table in SET)

    revoke(team, "products")
    run_jobs()
    merge(hosted, copy_in(hosted, state_of("products")).to_merge.branch)
    assert approved_in(hosted, tmp_path) == {"rates", "purchases"}
    merge(hosted, copy_in(hosted, state_of("lines")).to_merge.branch)
    assert approved_in(hosted, tmp_path) == {"rates", "purchases"}


def test_the_builder_of_a_shared_table_goes_along_unless_it_is_closed(team, approved, local):
    other = team.upload(table_id="other")
    calendar = state_of(approved).draft.source_map.gold_star.date_dimension.name

    def same_calendar(source_map):
        source_map.gold_star.date_dimension.name = calendar
        source_map.column("Sale Date").gold_placement = f"dim:{calendar.removeprefix('gold.')}.full_date"

    revise(team, other, same_calendar)
    checkpoints.look_for_collisions(other, actor=team.ana)
    run_jobs()
    shared = BuildOptions(shared=[calendar.removeprefix("gold.")])
    checkpoints.answer_checkpoint(other, shared, seen=[calendar], actor=team.ana)
    assertContains(see(team.ana, "exports:table", other), f"It builds {calendar} for other")
    assert export(team, other, local).commit == Export.objects.get(table=approved).commit

    waiting = exporting.request_export(other, local, actor=team.ana)
    closed = Connection.objects.create(name="payroll")
    closed.people.add(team.gil)
    Table.objects.filter(pk=approved).update(connection=closed, delivery=None)
    run_jobs()
    waiting.refresh_from_db()
    assert (waiting.state, "limited to named people" in waiting.error) == ("failed", True)
    assertNotContains(see(team.ana, "exports:table", other), f"/tables/{approved}/")
    with pytest.raises(Forbidden):
        exporting.request_export(other, local, actor=team.ana)
    with pytest.raises(Forbidden):
        exporting.download(other, as_draft=False, actor=team.ana)
