import io
import zipfile
from pathlib import Path

import pytest

from apps.builds.services import transform_tests
from apps.chain.services import review
from apps.core.errors import Conflict
from apps.dashboards.services.overview import make_overview
from apps.exports.services import exporting
from apps.exports.services.repositories import repository_named
from apps.workflow.state import state_of
from seshat_engine.exports.verify import verify
from seshat_engine.metrics.definitions import Clause
from tests.apps.builds.deploying import CSV, clone, export, item_test
from tests.apps.dashboards.using import add_card, define, press, publish
from tests.apps.metrics.joined import joined_sales
from tests.apps.team import client_of, rename, run_jobs
from tests.seshat_engine.exports.metabase.shop import read
from tests.seshat_engine.exports.test_drafts import kit

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def exported(team, tmp_path_factory):
    """Exports, and gives the repository's Metabase files once `verify` has passed on it."""

    def run(table_id, *include):
        job = export(team, table_id, *include)
        assert job.state == "done", job.error
        run.root = root = clone(tmp_path_factory.mktemp("clone"))
        assert verify(root).problems == []
        paths = (
            path for folder in ("collections", "databases", "transforms") for path in root.glob(f"{folder}/**/*.yaml")
        )
        return {str(path.relative_to(root)): path.read_text() for path in paths}

    return run


def names(files, model):
    return {one["name"] for one in read(files, model)}


def test_an_export_is_the_same_after_everyone_has_changed_their_name(team, overview, exported):
    def files():
        exported("sales", "metabase")
        paths = (path for path in exported.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(exported.root): path.read_bytes() for path in paths}

    before = files()
    assert any(b"Owner: " in content for content in before.values())
    for person in vars(team).values():
        rename(person, person.full_name.replace("Example", "Married"))
    assert files() == before


def test_only_what_is_checked_and_published_goes_and_what_is_gone_is_removed(team, overview, exported):
    misspelled = define(team, "Misspelled", where=[Clause(column="paid_by", test="is", values=["Csah"])])
    add_card(team.ana, overview, "figure", misspelled)
    files = exported("sales", "metabase")
    assert ("Gross sales" in names(files, "Card"), names(files, "Dashboard")) == (True, set())
    assert "Left out: Misspelled" in client_of(team.ana).get("/tables/sales/export/").text

    publish(team.ana, overview)
    press(team.ana, "draft", overview, reword="", **{"about-name": "Not yet", "about-period": "day"})
    with_dashboard = exported("sales", "metabase")
    (dashboard,) = read(with_dashboard, "Dashboard")
    assert (dashboard["name"], len(dashboard["dashcards"])) == ("Overview", len(overview.published.cards) - 1)
    assert not any("Misspelled" in text for text in with_dashboard.values())
    assert exported("sales", "metabase") == with_dashboard
    assert not state_of("sales").table.exports.last().changed

    press(team.ana, "unpublish", overview)
    assert exported("sales", "metabase") == files
    _, archive = exporting.download("sales", as_draft=False, include=["metabase"], actor=team.dee)
    assert set(files) < set(zipfile.ZipFile(io.BytesIO(archive)).namelist())


def test_tables_and_sql_share_a_repository_and_a_revocation_takes_only_its_own(team, approved, exported):
    team.approve(team.upload(CSV, "sales_2"))
    ours, both = exported("sales", "metabase"), exported("sales_2", "metabase")
    assert ours.items() < both.items()
    assert exported("sales", "sql") == both
    assert exported("sales", "metabase") == both
    assert "CREATE TABLE" in min(exported.root.glob("warehouse/migrations/*")).read_text()
    edited = exported.root / min(ours)
    edited.write_text(edited.read_text() + "archived: true\n")
    assert verify(exported.root).problems == [f"{min(ours)} differs from what was approved."]

    review.revoke("sales", digest=state_of("sales").digest, reason="The key is wrong.", actor=team.gil)
    run_jobs()
    assert exported("sales_2") == {path: text for path, text in both.items() if path not in ours}
    put_back = exported.root / min(ours)
    put_back.write_text(ours[min(ours)])
    assert "no approval here covers it" in " ".join(verify(exported.root).problems)
    with pytest.raises(Conflict, match="Only an approved map"):
        export(team, "sales", "metabase")


@pytest.mark.lengthy
def test_a_fact_brings_the_transforms_of_the_tables_that_it_looks_up(team, exported):
    joined_sales(team)
    publish(team.ana, make_overview("lines", actor=team.ana))
    files = exported("lines", "metabase")
    assert names(files, "Transform") >= {"silver.orders", "silver.customers", "gold.dim_item", "gold.dim_date"}
    assert names(files, "Card") >= {"Sales by item", "Sales by country", "Sales over time"}


def test_a_red_transform_test_holds_it_back(team):
    team.approve(team.upload(CSV, "shop"))
    transform_tests.add_test("shop", item_test(), actor=team.ana)
    run_jobs()
    with pytest.raises(Conflict, match="a test is red"):
        export(team, "shop", "metabase")
    with pytest.raises(Conflict, match="a test is red"):
        exporting.download("shop", as_draft=False, include=["metabase"], actor=team.ana)


def test_the_kit_accepts_a_repository_with_metabase_files(team, approved, exported):
    publish(team.ana, make_overview(approved, actor=team.ana))
    exported(approved, "metabase", "sql")
    done = kit(Path(repository_named("local").url), "check")
    assert done.returncode == 0, done.stdout
