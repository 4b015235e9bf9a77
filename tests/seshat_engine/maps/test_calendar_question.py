import pytest

from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.star.calendar_span import calendar_days
from seshat_engine.maps.steps import columns
from seshat_engine.maps.unasked import unasked_doubts
from seshat_engine.profile.issues import top_issues
from seshat_engine.profile.rows import rows_behind
from tests.seshat_engine.maps.tables import choose
from tests.seshat_engine.sql.building import approved_on

MARCH = [f"2024-03-{day:02}" for day in range(1, 32)]
KEY = "calendar:sold_on"


@pytest.fixture
def dated(typed):
    return lambda days: typed(["sale_id", "sold_on", "amount"], [(f"S{n}", day, "1.50") for n, day in enumerate(days)])


def days_of(table, source_map):
    return calendar_days(source_map, table.run(source_map))


def test_the_ends_of_time_are_asked_about_and_each_reading_builds_what_it_says(dated, database):
    table = dated([*MARCH, "0001-01-01", "9999-12-31"])
    question = table.questions(table.map)[KEY]
    assert (question.owner, days_of(table, table.map)) == ("data_owner", 3_652_059)
    assert "spans 3,652,059 days. 2 of 33 rows are dated 0001 or earlier, or 9999 or later" in question.why
    issue = next(one for one in top_issues(table.profile) if one.code == "far_dates")
    assert [row.number for row in rows_behind(table.snapshot, table.profile, issue.query, masked=()).rows] == [32, 33]

    database.deploy(approved_on(table.snapshot, choose(question, "drop", table.map).to_plain()))
    assert (
        database.sql("SELECT count(*) FROM gold.dim_date UNION ALL SELECT count(*) FROM gold.fct_typed") == [(31,)] * 2
    )
    database.sql("DROP SCHEMA gold CASCADE")
    database.deploy(approved_on(table.snapshot, choose(question, "no_calendar", table.map).to_plain()))
    assert database.sql("SELECT count(sold_on), to_regclass('gold.dim_date') FROM gold.fct_typed") == [(33, None)]


@pytest.mark.parametrize(
    "days",
    [
        [*MARCH, "2042-03-01"],
        [*MARCH, *["1970-01-01"] * 100],
        [*MARCH, "1899-12-30", "1900-01-01", "2204-01-01", "2999-12-31"],
        [*(f"{day} 12:00:00" for day in MARCH), "0001-01-01 00:00:00", "9999-12-31 23:59:59"],
        [*(f"{day}T12:00:00+02:00" for day in MARCH), "1900-01-01T00:00:00Z"],
        [*(f"{day[8:]}.03.2024" for day in MARCH), "31.12.9999"],
    ],
    ids=["a typing error", "most rows", "several", "timestamps", "offsets", "another format"],
)
def test_dropping_the_strays_leaves_the_usual_days(dated, days):
    table = dated(days)
    outcome = table.run(choose(table.questions(table.map)[KEY], "drop", table.map))
    assert (outcome.silver_rows, list(map(str, outcome.date_span)), outcome.blockers) == (31, MARCH[::30], [])


def test_later_files_pass_the_filter_and_a_new_kind_of_stray_asks_again(dated):
    table = dated([*MARCH, "9999-12-31"])
    source_map = choose(table.questions(table.map)[KEY], "drop", table.map)
    answered = table.questions(source_map)[KEY].fingerprint
    later = dated([*MARCH, "2026-01-05", "9999-12-31", "9999-12-31"])
    assert (later.run(source_map).silver_rows, later.questions(source_map)[KEY].fingerprint) == (32, answered)
    assert dated([*MARCH, "2204-03-01", "9999-12-31"]).questions(source_map)[KEY].fingerprint != answered


def test_it_is_asked_once_an_ambiguous_date_is_read(dated):
    table = dated([*(f"0{day}/03/2024" for day in range(1, 9)), "01/01/1900"])
    read = table.questions(table.map)["format:sold_on"].options[0].apply(table.map)
    assert "1900 or earlier" in table.questions(read)[KEY].why


@pytest.mark.parametrize("days", [[f"{year}-06-15" for year in range(1920, 2025)], ["0001-01-01", "9999-12-31"]])
def test_a_long_span_with_no_stray_to_drop_is_asked_about_too(dated, days):
    table = dated(days)
    assert [option.key for option in table.questions(table.map)[KEY].options] == ["no_calendar"]


def test_twenty_years_with_a_pause_ask_nothing(dated):
    table = dated([f"{year}-06-15" for year in (*range(2004, 2012), *range(2016, 2025))])
    assert KEY not in table.questions(table.map)


def test_far_dates_that_the_map_itself_writes_are_asked_about(dated):
    table = dated([*MARCH, ""])
    filled = columns.set_missing(table.profile, table.map, ["sold_on"], "fill", "1900-01-01")
    assert "fills or remaps" in table.questions(filled)[KEY].why

    plain = table.map.to_plain()
    plain["gold_star"]["date_dimension"]["span"] = {"from": "2020-01-01", "to": "2030-12-31"}
    assert KEY not in table.questions(SourceMap.from_plain(plain))
    plain["gold_star"]["date_dimension"]["span"]["to"] = "9999-12-31"
    pinned = SourceMap.from_plain(plain)
    question = table.questions(pinned)[KEY]
    unpinned = choose(question, "unpin", pinned)
    assert (days_of(table, pinned), days_of(table, unpinned)) == (2_914_635, 31)
    assert question.restore(unpinned) == pinned


def test_a_profile_that_never_looked_still_warns_from_the_dry_run(dated):
    table = dated([*MARCH, "9999-12-31"])
    old, outcome = table.profile.model_copy(update={"far_dates": []}), table.run(table.map)
    assert "The calendar has 2,913,114 days" in next(unasked_doubts(old, table.map, outcome))
    assert list(unasked_doubts(table.profile, table.map, outcome)) == []
