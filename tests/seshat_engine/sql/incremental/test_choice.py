"""Which maps get an incremental build, and what is said of the others."""

import pytest

from seshat_engine.exports.sql_files import sql_files
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.sql.blueprint import BuildOptions
from seshat_engine.sql.incremental.choice import candidates, refusals, why_not
from tests.seshat_engine.dryrun.maps import drop, keep, plain_map
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import approved_on, sales_map
from tests.seshat_engine.sql.incremental.comparing import LOAD, loaded, refreshed
from tests.seshat_engine.sql.test_derived_properties import UNTRIED
from tests.seshat_engine.unpivot import wide

TIMES = {
    "id": ["a", "b", "c"],
    "Order Date": ["2024-03-01", "2024-03-02", "2024-03-02"],
    "Updated": ["1710410709", "1710410710", "1720410709"],
    "From delivery": ["1", "1", "2"],
    "_loaded_at": ["14/03/2024 06:00:01", "14/03/2024 06:00:02", None],
    "Workload": ["1", "2", "3"],
    "Joined": ["2020-01-01", "2021-01-01", "2022-01-01"],
}


@pytest.fixture
def timed(tmp_path):
    snapshot = snapshot_of(tmp_path, list(TIMES), zip(*TIMES.values(), strict=True))
    columns = [keep("id"), *(drop(name, pii=name == "Joined") for name in list(TIMES)[1:])]
    return approved_on(snapshot, plain_map(columns), profile=profile_snapshot(snapshot))


def test_times_and_load_numbers_are_offered_unless_they_are_personal(timed):
    assert [(one.column, one.kind, one.fact) for one in candidates(timed.drafts().blueprint)] == [
        ("_loaded_at", "load time", "It has 2 different values, and is blank in 1 row."),
        ("From delivery", "load number", "It has 2 different values, and is never blank."),
        ("Updated", "change time", "It has 3 different values, and is never blank."),
        ("Order Date", "date", "It has 2 different values, and is never blank."),
    ]


def test_each_column_on_offer_can_be_gone_by(timed, database):
    database.land(timed)
    for number, one in enumerate(candidates(timed.drafts().blueprint)):
        drafts = timed.drafts(incremental_by=one.column)
        database.sql(drafts.incremental_sql)
        database.sql(f"INSERT INTO bronze.sales (id) VALUES ('new {number}')")
        assert refreshed(database, drafts)["silver.sales"] == 1


def test_a_choice_that_cannot_be_used_leaves_the_drafts_as_they_are_without_one(timed):
    plain, chosen = timed.drafts(), timed.drafts(incremental_by="Joined")
    assert (sql_files(chosen), chosen.sql_hash) == (sql_files(plain), plain.sql_hash)
    [reason] = refusals(chosen.blueprint)
    assert 'cannot go by "Joined"' in reason
    assert 'such as "_loaded_at"' in reason
    assert "incremental_by" not in BuildOptions().to_plain()


def test_a_choice_changes_no_migration(timed):
    plain, chosen = timed.drafts(), timed.drafts(incremental_by="Updated")
    assert (chosen.silver_sql, chosen.gold_sql) == (plain.silver_sql, plain.gold_sql)
    assert chosen.sql_hash != plain.sql_hash
    assert sql_files(chosen).keys() - sql_files(plain).keys() == {"warehouse/incremental/sales.sql"}


def test_a_table_with_no_time_is_told_what_to_add(sales):
    [reason] = why_not(sales.drafts().blueprint)
    assert "Add the column From delivery" in reason


def only_reason(case):
    drafts = case.drafts(incremental_by=LOAD)
    assert drafts.incremental_sql == ""
    [reason] = why_not(drafts.blueprint)
    return reason


OCCURRENCE = {"name": "nth", "derived_from": "Sale ID", "generate": "occurrence"}
SHARE = {"name": "share", "derived_from": "Amount", "allocate": {"amount": "Amount", "per": ["Item"]}}


def latest(per):
    return [{"keep_latest": {"per": [per], "by": ["Day"]}}]


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"filters": latest(LOAD)}, 'none of the columns that filter "F1" goes by'),
        ({"filters": latest("Sale ID"), "derived": [SHARE]}, 'filter "F1" and the allocation "share" have no kept'),
        ({"derived": [SHARE, OCCURRENCE], "key": ["sale_id", "nth"]}, 'and the numbering "nth" have no kept column'),
    ],
)
def test_a_rule_that_reaches_across_keys_is_named(tmp_path, parts, reason):
    assert reason in only_reason(loaded(tmp_path, sales_map(**parts), outcome=UNTRIED))


def test_a_key_that_only_the_unpivot_makes_is_refused(tmp_path):
    plain = wide.wide_map()
    plain["meta"]["primary_key"] = plain["gold_star"]["fact"]["business_key"] = ["month"]
    assert "made by the unpivot" in only_reason(loaded(tmp_path, plain, wide.HEADER, wide.ROWS[:1]))
