"""What the profile proposes for each way of writing a value, and that the recommended map then gives that value."""

from decimal import Decimal

import pytest

from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import rows_behind
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.profile.model import ColumnProfile
from tests.seshat_engine.profile.tables import column_of, profile_of, snapshot_with
from tests.seshat_engine.spellings import CERTAIN, DOUBTFUL, as_text, format_questions, recommended


def values_in_silver(snapshot, source_map, name):
    assert not dry_run(snapshot, source_map).blockers
    with silver_relation(snapshot, source_map) as silver:
        place = silver.columns.index(source_map.column(name).rename_to)
        return [as_text(row[place]) for row in silver.fetchall()]


@pytest.mark.parametrize(("name", "texts", "silver_type", "values"), CERTAIN)
def test_the_recommended_map_gives_the_value_that_was_meant(tmp_path, name, texts, silver_type, values):
    snapshot, profile, source_map = recommended(tmp_path, name, texts)
    assert (source_map.column(name).silver_type, format_questions(profile, source_map)) == (silver_type, [])
    assert values_in_silver(snapshot, source_map, name) == values
    if (total := profile.by_name[name].sum) is not None:
        assert total == sum(map(Decimal, filter(None, values)))


@pytest.mark.parametrize(("name", "texts", "doubt", "answers"), DOUBTFUL)
def test_a_doubt_is_a_question_whose_options_run(tmp_path, name, texts, doubt, answers):
    snapshot, profile, source_map = recommended(tmp_path, name, texts)
    stats, [question] = profile.by_name[name], format_questions(profile, source_map)
    assert (stats.ambiguous, stats.doubt, stats.sum) == (True, doubt, None)
    assert values_in_silver(snapshot, source_map, name) == texts
    chosen = [option.apply(source_map) for option in question.options]
    assert [values_in_silver(snapshot, one, name) for one in chosen] == answers
    asked_again = [format_questions(profile, one)[0] for one in chosen]
    assert len({one.fingerprint for one in (question, *asked_again)}) == len(answers) + 1
    assert all(len(one.options) == len(answers) - 1 for one in asked_again)


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        *((name, ["1710410709", "1719871200"]) for name in ("id", "date_id", "created_by", "x", "data_size")),
        *((name, ["45365", "45403"]) for name in ("Lead time", "Sales to Date", "Visits per day", "Date Key", "x")),
        ("response_time", ["1200", "86400"]),
        ("Birth Year", ["1985", "1990"]),
        ("x", ["2010-11", "2011-12"]),
        ("x", ["Mar-01", "Mar-02", "Mar-03"]),
        ("Week", ["2024-03", "2024-11"]),
        ("x", ["3.2024", "11.2024"]),
        ("x", ["2024-03-14 10:00 XYZ", "2024-03-15 10:00 XYZ"]),
        ("x", ["2024-03-14 10:00 PST", "2024-03-15 10:00"]),
    ],
)
def test_what_only_looks_like_a_date_is_none(name, texts):
    column = column_of(name, texts)
    assert (column.date_format, column.ambiguous) == (None, False)


@pytest.mark.parametrize("texts", [["34C", "36D"], ["CR1001", "DR1002"], ["12,-5", "3,-1"]])
def test_what_only_looks_like_an_amount_is_none(texts):
    column = column_of("x", texts)
    assert (column.proposed_type, column.ambiguous) == ("text", False)


@pytest.mark.parametrize(("name", "text"), [("Total", "33.333333333333336"), ("Latitude", "0.30000000000000004")])
def test_only_noise_in_money_is_rounded(name, text):
    column = column_of(name, [text, "1"])
    assert (column.round, column.sum) == (False, Decimal(text) + 1)


def test_a_month_with_no_day_is_a_whole_month():
    [fresh] = profile_of({"Month": ["2024-01", "2024-02"]}).freshness
    assert (str(fresh.last_complete_month), fresh.last_month_is_partial) == ("2024-02-01", False)


def test_a_key_is_proved_on_the_values_that_silver_will_hold():
    assert profile_of({"sku": ['="007"', "007", "008"]}).keys == []


def test_a_released_profile_is_stored_as_it_was():
    stored = ColumnProfile(name="x", number_format={"decimal": ","}, readings=[{"proposed_type": "date"}]).to_plain()
    assert stored.keys().isdisjoint({"doubt", "round", "time_zone", "plain_digits", "unwrap_text"})
    assert list(stored["number_format"]) == ["decimal", "thousands", "symbol", "accounting"]
    assert list(stored["readings"][0]) == ["proposed_type", "date_format", "number_format", "sum"]


def test_rounding_is_counted_and_a_leading_zero_still_blocks(tmp_path):
    snapshot, _, source_map = recommended(tmp_path, "Total", ["0.30000000000000004", "0.30000000000000004", "1.5"])
    assert dry_run(snapshot, source_map).columns["total"].rounded == 2
    assert rows_behind(snapshot, source_map, RowQuery(kind="rounded", name="total"), masked=(), limit=5).total == 2
    later = snapshot_with(tmp_path, {"order_id": ["a", "b"], "Total": ["007", "1.005"]})
    assert [(one.code, one.rows) for one in dry_run(later, source_map).blockers] == [("lossy_cast", 1)]
