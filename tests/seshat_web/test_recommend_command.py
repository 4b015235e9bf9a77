import json
import sys

import pytest

from seshat_engine.maps.loading import load_map
from seshat_web.cli import main
from tests.golden.exporting import MAPS

SALES = "Sale ID;E-mail;yes: #1;Amount\nS1;ada@example.com;tea;1,50\nS2;bo@example.com;cake;2,25\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "March Sales.csv").write_text(SALES)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["seshat-web", *arguments])
        return main(), *capsys.readouterr()

    return run


@pytest.mark.parametrize("spelling", ["yaml", "json"])
def test_the_map_runs_and_holds_no_personal_value(command, tmp_path, spelling):
    status, printed, _ = command("recommend", "March Sales.csv", "--format", spelling)
    assert (status, load_map(printed).meta.table_id) == (0, "march_sales")
    assert "example.com" not in printed
    assert not load_map(printed).column("E-mail").is_kept
    (tmp_path / "map").write_text(printed)
    status, tried, _ = command("dry-run", "map", "March Sales.csv", "--format", "json")
    assert (status, json.loads(tried)["sums"]) == (0, {"amount": "3.75"})


def test_a_table_in_a_warehouse_is_named_without_its_schema(command, warehouse):
    warehouse.sql("CREATE TABLE bronze.recommended AS SELECT 'S' || n AS sale_id FROM generate_series(1, 3) AS n")
    _, printed, _ = command("recommend", "--dsn", warehouse.dsn(), "--table", "bronze.recommended")
    assert (load_map(printed).meta.table_id, load_map(printed).meta.primary_key) == ("recommended", ["sale_id"])


def test_the_reading_can_be_corrected_and_a_missing_file_is_named(command):
    _, printed, _ = command("recommend", "March Sales.csv", "--separator", "|")
    assert len(load_map(printed).columns) == 1
    status, printed, error = command("recommend", "absent.csv")
    assert (status, printed, "absent.csv" in error) == (2, "", True)


def test_what_the_map_could_not_settle_is_said(command, tmp_path):
    (tmp_path / "mixed.csv").write_text("Sale ID,Sale Date\nS1,2024 wk 7\nS2,7 of 2024\n")
    assert "Sale Date cannot be read as dates" in command("recommend", "mixed.csv")[2]


def test_the_rules_that_a_person_may_add_are_named_and_not_added(command):
    _, printed, said = command("recommend", str(MAPS / "feed.csv"), "--format", "json")
    assert '{"keep_latest": {"per": ["order_id", "line"], "by": ["changed_at"]}}' in said
    assert '"json_path": ["totals", "cents"]' in said
    assert (json.loads(printed)["row_filters"], json.loads(printed)["derived_columns"]) == ([], [])
