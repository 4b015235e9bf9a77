"""Seven made-up files become one signed star, a grid, and the same total in PostgreSQL."""

import csv
import subprocess
from collections import Counter
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from seshat_engine.samples.webshop import webshop
from seshat_web.embedded import binaries
from tests.browser import set_journey as journey
from tests.browser.checks import assert_accessible
from tests.browser.instance import PASSWORD, Instance
from tests.seshat_engine.sql.building import new_database

NEEDED = ["categories", "customers", "orders", "products", "order_lines"]


def net_by_category_and_country(paths):
    rows = {name: list(csv.DictReader(path.read_text().splitlines())) for name, path in paths.items()}
    by_id = {name: {next(iter(row.values())): row for row in table} for name, table in rows.items()}
    cells = Counter()
    for line in rows["order_lines"]:
        category = by_id["categories"][by_id["products"][line["product_id"]]["category_id"]]
        customer = by_id["customers"][by_id["orders"][line["order_id"]]["customer_id"]]
        net = Decimal(line["unit_price"]) * int(line["quantity"]) * (1 - Decimal(line["discount"]))
        cells[category["category_name"], customer["country"]] += net
    return cells


def signed_in(app, new_page, username, *roles):
    app.add_person(username, *roles)
    page = new_page(app.url)
    page.goto("/accounts/login/")
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    return page


def deploy(clone, paths, url):
    """Loads bronze and runs the migrations in name order, as the drafts tell people to."""
    psql = [binaries.postgres_folder(None) / "psql", "-qX", "-v", "ON_ERROR_STOP=1", "-d", url, "-f"]
    for script in [*clone.glob("warehouse/landing/*"), *sorted(clone.glob("warehouse/migrations/*.sql"))]:
        rows = paths[script.stem].read_bytes() if script.stem in paths else b""
        done = subprocess.run([*psql, script], input=rows, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()


@pytest.mark.lengthy
def test_two_people_take_a_set_of_files_to_a_grid_and_a_star(new_page, warehouse, tmp_path):
    paths = {sample.name: sample.write_csv(tmp_path / f"{sample.name}.csv") for sample in webshop()}
    expected = net_by_category_and_country(paths)

    def look(page, name):
        if name in ("amount", "breakdowns", "proposal", "ruling", "order_lines", "approved"):
            assert_accessible(page)

    with Instance(tmp_path) as app:
        ana = signed_in(app, new_page, "ana", "analyst")
        gil = signed_in(app, new_page, "gil", "governance", "data_owner")
        journey.upload_a_set(ana, list(paths.values()), "Web shop", look)
        set_url = ana.url
        ana.get_by_role("link", name="Start from the question").click()
        journey.ask(ana, "Net revenue", ["categories.category_name", "customers.country"], look)
        assert journey.check_tables(ana, look) == NEEDED[:-1]
        expect(ana.locator("#question")).to_contain_text("Waiting for governance")

        journey.rule(gil, look)
        ana.reload()
        ana.locator("#next-action").click()
        assert journey.check_tables(ana, look) == NEEDED[-1:]
        journey.submit(ana, look)
        journey.approve(gil, len(NEEDED), look)

        ana.goto(set_url)
        expect(journey.open_the_grid(ana, look)).to_have_text(f"{expected.total():,f}")
        ana.goto(set_url)
        ana.get_by_role("link", name="Export order_lines").click()
        ana.get_by_role("button", name="Export to git").click()
        expect(ana.locator("#history")).to_contain_text("approved", timeout=400_000)

    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "-q", app.home / "mappings.git", clone], check=True)
    assert app.command("verify", clone).returncode == 0
    with new_database(warehouse) as database:
        deploy(clone, paths, database.url)
        built = database.sql("""
            SELECT category_name, country, sum(net_revenue) FROM gold.fct_order_lines
            JOIN gold.dim_product USING (product_sk) JOIN gold.dim_customer USING (customer_sk)
            JOIN gold.dim_date USING (date_sk) GROUP BY 1, 2""")
    assert {(category, country): net for category, country, net in built} == expected
