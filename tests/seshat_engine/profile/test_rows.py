from urllib.parse import parse_qsl

import pytest

from seshat_engine.errors import InputError
from seshat_engine.profile.issues import query_for, top_issues
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.profile.query import RowsQuery
from seshat_engine.profile.rows import rows_behind
from tests.seshat_engine.profile.tables import snapshot_with

# Each fault is planted on a row of its own, named by its number from 1.
FAULTS = {
    3: {"shop": "north"},
    4: {"shop": " North"},
    5: {"shop": "NÃ¶rth"},
    6: {"shop": None},
    7: {"shop": "N/A"},
    8: {"sold": "2024-02-30"},
    9: {"total": 1},
    10: {"item_name": "Renamed"},
    11: {"kind": "Return"},
    12: {"qty": -2, "price": 3, "total": -6},
    13: {"qty": 9000, "price": 2, "total": 18000},
    14: {"article": "other"},
    15: {"order_id": "A1"},
}


def row(number):
    qty, price, item = number % 7 + 2, number % 11 + 2, number % 40
    return {
        "order_id": f"A{number}",
        "email": f"person{number}@example.com",
        "shop": "North" if number % 3 else "South",
        "sold": f"2024-01-{number % 28 + 1:02}",
        "item_id": f"P{item}",
        "item_name": f"Thing {item}",
        "article": f"P{item}",
        "kind": "Return" if number == 20 else "Sale",
        "qty": -qty if number == 20 else qty,
        "price": price,
        "total": (-qty if number == 20 else qty) * price,
    } | FAULTS.get(number, {})


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rows = [*map(row, range(1, 100)), row(2)]
    snapshot = snapshot_with(tmp_path_factory.mktemp("rows"), {name: [one[name] for one in rows] for name in rows[0]})
    return snapshot, profile_snapshot(snapshot)


def behind(table, kind, *columns, rank=None, **options):
    return rows_behind(*table, query_for(table[1], kind, *columns, rank=rank), masked={"email"}, **options)


@pytest.mark.parametrize(
    ("kind", "columns", "numbers"),
    [
        ("case_variants", ["shop"], [3]),
        ("whitespace", ["shop"], [4]),
        ("mojibake", ["shop"], [5]),
        ("missing", ["shop"], [6]),
        ("key_missing", ["order_id", "shop"], [6]),
        ("placeholder", ["shop"], [7]),
        ("misfits", ["sold"], [8]),
        ("identity", ["qty", "price", "total"], [9]),
        ("dependency", ["item_id", "item_name"], [10, 50, 90]),
        ("returns", ["kind"], [11, 20]),
        ("marked_not_negative", ["kind"], [11]),
        ("negative_not_marked", ["kind"], [12]),
        ("negative", ["qty"], [12, 20]),
        ("outliers", ["qty"], [13]),
        ("near_copy", ["article", "item_id"], [14]),
        ("key_repeats", ["order_id"], [1, 15, 2, 100]),
        ("duplicates", [], [2, 100]),
    ],
)
def test_a_count_opens_exactly_its_rows(table, kind, columns, numbers):
    found = behind(table, kind, *columns)
    assert ([one.number for one in found.rows], found.total) == (numbers, len(numbers))


@pytest.mark.parametrize(("kind", "field"), [("top_value", "top"), ("shape", "shapes"), ("bin", "histogram")])
def test_every_bar_of_a_chart_opens_as_many_rows_as_it_shows(table, kind, field):
    counts = [one.count for one in getattr(table[1].by_name["qty"].values, field)]
    assert len(counts) > 2
    assert [behind(table, kind, "qty", rank=rank, limit=0).total for rank in range(len(counts))] == counts


def test_rows_come_in_pages_as_they_landed_and_without_masked_cells(table):
    found = behind(table, "all", limit=2, offset=3)
    assert (found.total, found.masked) == (100, ["email"])
    assert [one.cells[:3] for one in found.rows] == [["A4", None, " North"], ["A5", None, "NÃ¶rth"]]


@pytest.mark.parametrize("kind", ["top_value", "shape", "bin", "outliers"])
def test_rows_cannot_be_chosen_by_a_masked_value(table, kind):
    with pytest.raises(InputError, match="masked"):
        behind(table, kind, "email", rank=0)


@pytest.mark.parametrize(
    "link",
    [
        "kind=nonsense",
        "kind=missing",
        "kind=missing&columns=99",
        "kind=missing&columns=x",
        "kind=top_value&columns=2&rank=50",
        "kind=top_value&columns=2&rank=-1",
        "kind=bin&columns=2&rank=0",
        "kind=dependency&columns=2",
        "kind=identity&columns=2-3",
        "kind=returns&columns=2",
        "kind=key_repeats",
    ],
)
def test_a_mangled_link_is_refused_with_advice(table, link):
    with pytest.raises(InputError, match="again from the profile"):
        rows_behind(*table, RowsQuery.from_parameters(dict(parse_qsl(link))), masked=())


def test_issues_are_ranked_hold_no_value_and_link_to_rows(table):
    issues = top_issues(table[1])
    assert [issue.code for issue in issues if issue.severity == "high"] == [
        *("no_key", "near_key", "duplicate_rows", "fan_out", "identity_broken", "misfits")
    ]
    assert not any(value in str(issues) for value in ("North", "example.com", "Renamed", "9000"))
    for issue in issues:
        if issue.query:
            query = RowsQuery.from_parameters(dict(parse_qsl(issue.query.to_query_string())))
            assert rows_behind(*table, query, masked={"email"}).total >= issue.rows > 0
