from decimal import Decimal

from pytest_django.asserts import assertContains

from apps.metrics.models import Definition
from tests.apps.metrics.reading import METRICS, ROWS, from_api, total
from tests.apps.team import client_of, run_jobs

REVENUE = {"name": "Revenue", "aggregation": "sum", "column": "total", "time_column": "sale_date"}


def define(person, **changes):
    return client_of(person).post("/api/v1/tables/sales/metrics", REVENUE | changes, content_type="application/json")


def test_a_metric_gives_the_files_own_total_and_says_where_it_came_from(team, approved):
    made, client = define(team.ana), client_of(team.dee)
    url = f"/api/v1/metrics/{made.json()['id']}/values"
    waiting = client.get(url)
    assert (made.status_code, waiting.status_code, waiting.json()["job"]) == (201, 202, made.json()["job"])
    run_jobs()
    found = client.get(url).json()
    assert found["total"] == str(total())
    assert sum(Decimal(period["value"]) for period in found["periods"]) == Decimal(found["total"])
    assert [period["complete"] for period in found["periods"][-2:]] == [True, False]
    assert (found["label"], len(found["snapshot"])) == ("self_consistent", 64)
    assert client.get(url, {"period": "year"}).status_code == 202
    run_jobs()
    years = client.get(url, {"period": "year"}).json()["periods"]
    assert [year["start"] for year in years] == ["2023-01-01", "2024-01-01", "2025-01-01"]


def test_nothing_is_defined_without_an_approval(team, sales):
    refused = define(team.ana)
    assert (refused.status_code, "no approval in force" in refused.json()["detail"]) == (409, True)


def test_bad_definitions_are_refused_whole_and_say_why(team, approved):
    assert define(team.dee).status_code == 403
    for changes, cause in (
        ({"column": "nope"}, "has no column"),
        ({"column": "item"}, "is not a number"),
        ({"column": None}, "Choose the column"),
        ({"time_column": "total"}, "is not a date"),
        ({"name": " "}, "Name"),
        ({"name": "a\0b"}, "not text"),
        ({"column": "customer_email", "aggregation": "count_distinct"}, "customer_email"),
    ):
        refused = define(team.ana, **changes)
        assert (refused.status_code, cause in refused.json()["detail"]) == (422, True), refused.json()
    assert not Definition.objects.exists()
    assert [define(team.ana, name=name).status_code for name in ("Revenue", "REVENUE")] == [201, 409]


def test_a_total_gives_its_dates_and_the_rows_that_it_leaves_out(team, approved):
    days = sorted(row["Sale Date"] for row in ROWS)
    in_july = sum(day >= "2025-07" for day in days)
    average = define(team.ana, name="Average", aggregation="average").json()["id"]
    found = [from_api(team.dee, key) for key in (define(team.ana).json()["id"], average)]
    assert [[one[name] for name in ("first_day", "last_day", "rows", "rows_left_out")] for one in found] == [
        [days[0], days[-1], len(days), 0],
        [days[0], "2025-06-30", len(days) - in_july, in_july],
    ]
    assertContains(client_of(team.dee).get(METRICS), f"30 Jun 2025<br>{in_july} later rows left out")
