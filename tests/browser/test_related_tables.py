"""The export page and the lineage of tables that look each other up."""

import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.browser.instance import Instance

pytestmark = pytest.mark.lengthy

SEED = """
from apps.accounts.models import User
from apps.demo.management.commands.seed_demo import _wait_for_workers
from apps.metrics.services.definitions import get_or_define_sum
from tests.apps import golden_set, team as teams
teams.run_jobs = _wait_for_workers
team = object.__new__(teams.Team)
team.ana, team.gil = (User.objects.get(username=name) for name in ("ana", "gil"))
golden_set.map_and_approve(team)
get_or_define_sum("lines", "dollars", "ordered_on", name="Takings", actor=team.ana)
"""


@pytest.fixture
def app(chromium, tmp_path):
    """An instance of its own, since the maps name their tables."""
    with Instance(tmp_path) as instance:
        instance.add_person("ana", "analyst")
        instance.add_person("gil", "governance", "data_owner")
        yield instance


def test_a_fact_is_exported_with_its_tables_and_its_lineage_leads_to_them(app, sign_in):
    seeded = app.command("shell", "-c", SEED)
    assert seeded.returncode == 0, seeded.stderr
    page = sign_in("ana")
    page.goto("/tables/lines/changes/lineage/")
    assert_accessible(page)
    page.get_by_role("link", name="silver.purchases.rate").click()
    page.get_by_role("link", name="purchases, where it can be followed further").click()
    expect(page.locator("#tables-reached")).to_contain_text("metric.Takings")
    assert_accessible(page)

    page.goto("/tables/lines/export/")
    expect(page.locator("#along a")).to_have_text(["rates", "purchases", "products"])
    assert_accessible(page)
    page.get_by_label("SQL drafts").check()
    page.get_by_role("button", name="Export to git").click()
    expect(page.locator("#copies")).to_contain_text("the approval in force", timeout=120_000)
    page.locator("#along").get_by_role("link", name="products").click()
    expect(page.locator("#copies")).to_contain_text("the approval in force")
