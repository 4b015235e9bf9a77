import json
from decimal import Decimal

import pytest

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.unpivoted_profile import profile_unpivoted
from seshat_engine.maps.document import SourceMap, Unpivot
from seshat_engine.maps.unpivot import offers
from seshat_engine.profile.measure import profile_snapshot
from seshat_web.cli import main
from tests.seshat_engine.sources import snapshot_of

CELLS = [("10.50", "", "4"), ("1", "2", "3"), ("7", "8.25", "9")]
STORES, TOTALS = ["North", "South", "East"], ["14.50", "6", "24.25"]


def table(folder, listed, cells=CELLS, **beside):
    columns = {"Store": STORES} | beside
    rows = [(*(column[at] for column in columns.values()), *row) for at, row in enumerate(cells)]
    return snapshot_of(folder, [*columns, *listed], rows)


@pytest.mark.parametrize(
    ("kind", "headers"),
    [
        (
            "Month",
            "Jan-24|JAN|janv. 2024|März 24|2024 Mrz|enero de 2024|Jan24|Dec '23|2024-01|01/2024|202401|2024年1月",
        ),
        ("Date", "2024-01-31|2024-01-01 00:00:00|31.01.2024|1/22/20|1 Jan 2024|Jan 5, 2024|20240131"),
        ("Quarter", "Q1|Q1 2024|2024-Q4|FY24 Q2"),
        ("Week", "W01|KW 52|Week 7|2024-W07"),
        ("Year", "1999|FY2024|FY24|2023/24"),
        ("Size", "XS|s|M|XXL|3XL|36|37.5|Size 40"),
    ],
)
def test_headers_that_are_values(kind, headers):
    assert {header: offers.series_of(header) for header in headers.split("|")} == dict.fromkeys(
        headers.split("|"), (kind, "")
    )


@pytest.mark.parametrize("header", ["Store", "Total", "Market", "Address 1", "column_2", "Margin", "Jan to Mar", "%"])
def test_ordinary_headers_are_not(header):
    assert offers.series_of(header) is None


@pytest.mark.parametrize(
    ("listed", "cells", "beside", "caution"),
    [
        (["Jan", "Feb"], [row[:2] for row in CELLS], {}, "Two columns"),
        (["Jan", "Feb", "Mar"], [("open", "shut", "open")] * 3, {}, "Not every value of Jan, Feb and Mar is a number"),
        (["Jan", "Feb", "Mar"], CELLS, {"Budget Amount": ["1.50", "2.50", "3.50"]}, "Budget Amount would be repeated"),
        (["1", "2", "3"], CELLS, {}, "may only number different things"),
        (["Q1", "Q2", "Q3"], CELLS, {"Q5": ["1", "5", "2"]}, "may only number different things"),
        (["Sales Jan", "Sales Feb", "Sales Mar"], CELLS, {}, "also says Sales"),
    ],
)
def test_a_doubtful_series_is_offered_and_not_recommended(tmp_path, listed, cells, beside, caution):
    profile = profile_snapshot(table(tmp_path, listed, cells, **beside))
    assert caution in offers.offer(profile).caution
    assert offers.recommended(profile) is None


def test_two_series_side_by_side_are_not_offered(tmp_path):
    listed = ["Jan Sales", "Jan Units", "Feb Sales", "Feb Units"]
    assert offers.offer(profile_snapshot(table(tmp_path, listed, [("1.5", "2", "3.5", "4")]))) is None


def test_months_still_to_come_belong_to_the_series(tmp_path):
    listed = ["Jan", "Feb", "Mar", "Apr", "May"]
    profile = profile_snapshot(table(tmp_path, listed, [(*row, "", "-") for row in CELLS]))
    assert offers.recommended(profile).columns == listed


def test_a_total_is_known_by_its_sum_under_any_name_and_on_either_side(tmp_path):
    profile = profile_snapshot(table(tmp_path, ["Jan", "Feb", "Mar"], Gesamt=TOTALS))
    unpivot = offers.recommended(profile)
    assert unpivot.columns == ["Jan", "Feb", "Mar"]
    assert offers.cautions(profile, unpivot, ())[0].startswith("Gesamt adds up these columns.")
    unpivot.columns.append("Gesamt")
    assert "Gesamt adds up the other unpivoted columns" in offers.cautions(profile, unpivot, ())[0]


def test_an_amount_beside_the_series_is_found_to_repeat(tmp_path):
    snapshot = table(tmp_path, ["A", "B", "C"], Freight=["1.50", "1.50", "2.50"])
    unpivot = Unpivot(columns=["A", "B", "C"], name_to="Kind", value_to="Reading")
    profile = profile_unpivoted(snapshot, profile_snapshot(snapshot), unpivot)
    repeated = profile.repeated_amount("Freight")
    assert (repeated.per, repeated.entities, repeated.rows) == (["Store"], 3, 8)
    assert (profile.keys[0], profile.by_name["Reading"].role) == (["Store", "Kind"], "quantity")


def test_the_recommended_map_unpivots_and_runs(tmp_path, capsys, monkeypatch):
    listed = ["2024-01-01", "2024-02-01", "2024-03-01"]
    rows = [(store, *cells, total) for store, cells, total in zip(STORES, CELLS, TOTALS, strict=True)]
    header = ["Store", *listed, "Total"]
    (tmp_path / "wide.csv").write_text("\n".join(map(",".join, [header, *rows])))
    arguments = ["recommend", str(tmp_path / "wide.csv"), "--header-row", "1", "--format", "json"]
    monkeypatch.setattr("sys.argv", ["seshat-web", *arguments])
    assert main() == 0
    printed = capsys.readouterr()
    assert "3 headers are dates" in printed.err
    source_map = SourceMap.from_plain(json.loads(printed.out))
    outcome = dry_run(snapshot_of(tmp_path, header, rows), source_map)
    assert (outcome.blockers, outcome.silver_rows, outcome.sums) == ([], 8, {"amount": Decimal("44.75")})
    assert source_map.meta.primary_key == ["store", "date"]
    assert [column.source_name for column in source_map.date_columns] == ["Date"]
    assert not source_map.column("Total").is_kept
