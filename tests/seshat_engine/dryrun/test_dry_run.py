import hmac
import json
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest

from seshat_engine.dryrun import cache, evaluator
from seshat_engine.dryrun.cache import clear_cache
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import rows_behind, sample_rows
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.errors import Cancelled
from seshat_engine.progress import Progress
from seshat_engine.snapshot import new_key, write_snapshot
from seshat_engine.source import SourceColumn
from tests.seshat_engine.dryrun.maps import CALENDAR, build_map, codes, keep, measure, plain_map, term, when
from tests.seshat_engine.sources import Rows, snapshot_of


def silver(snapshot, source_map, column, **options):
    with silver_relation(snapshot, source_map, columns=[column], **options) as rows:
        return [value for (value,) in rows.fetchall()]


def test_a_formula_is_exact_until_it_rounds_half_away_from_zero(table):
    snapshot = table(a=["1", "-1", "1", "1", ""], b=["8", "8", "3", "0", "2"])
    derived = [
        {"name": "share", "type": "numeric(9,2)", "formula": term("divide", "a", "b")},
        {"name": "back", "type": "numeric(38,30)", "formula": term("multiply", term("divide", "a", "b"), "b")},
    ]
    source_map = build_map([keep("id"), measure("a"), measure("b")], derived=derived)
    assert silver(snapshot, source_map, "share") == [Decimal("0.13"), Decimal("-0.13"), Decimal("0.33"), None, None]
    assert silver(snapshot, source_map, "back") == [1, -1, 1, None, None]


def test_a_total_keeps_every_digit_past_its_columns_type(table):
    outcome = dry_run(table(v=["9" * 36 + ".99"] * 3), build_map([keep("id"), measure("v", "numeric(38,2)")]))
    assert str(outcome.sums["v"]) == "2" + "9" * 36 + ".97"


def test_three_columns_fill_each_other_and_the_totals_still_reconcile(table):
    snapshot = table(qty=["", "2", "", "3"], price=["2.5", "2", "2", ""], total=["5", "", "5", ""])
    columns = [
        keep("id"),
        measure("qty", "integer", fill_from=term("divide", "total", "price")),
        measure("price", fill_from=term("divide", "total", "qty")),
        measure("total", fill_from=term("multiply", "qty", "price")),
    ]
    assert silver(snapshot, build_map(columns), "qty") == [2, 2, None, 3]
    outcome = dry_run(snapshot, build_map(columns))
    assert (outcome.sums_before["total"], outcome.sums_filled["total"], outcome.sums["total"]) == (10, 4, 14)


def test_a_fraction_fills_no_integer_however_large_it_is(table):
    columns = [
        keep("id"),
        measure("qty", "smallint", fill_from=term("divide", "total", {"value": "2"})),
        measure("total"),
    ]
    assert dry_run(table(qty=[""], total=["100001"]), build_map(columns)).blockers == []
    assert [one.code for one in dry_run(table(qty=[""], total=["100002"]), build_map(columns)).blockers] == [
        "cast_failure"
    ]


def test_a_hash_is_keyed_and_spares_the_sentinel(table):
    hashed = keep("v", transform="hmac_sha256", letter_case="lower", missing_policy="sentinel:'NONE'")
    digest = hmac.new(b"key", b"a@example.com", "sha256").hexdigest()
    snapshot, source_map = table(v=[" A@example.com", ""]), build_map([keep("id"), hashed])
    assert silver(snapshot, source_map, "v", hash_key=b"key") == [digest, "NONE"]


def test_the_calendar_reads_a_moment_as_a_day_in_its_own_zone(table):
    column = keep("at", "timestamptz", CALENDAR, time_zone="Asia/Tokyo")
    outcome = dry_run(table(at=["2024-03-01 00:30", "2024-03-05T20:00:00Z"]), build_map([keep("id"), column]))
    assert outcome.date_span == (date(2024, 3, 1), date(2024, 3, 6))


def test_an_offset_cannot_carry_a_moment_off_the_calendar(table):
    snapshot = table(at=["0001-01-01T00:00:00+05:00", "9999-12-31T23:59:59-05:00", "0001-01-01T12:00:00Z"])
    outcome = dry_run(snapshot, build_map([keep("id"), keep("at", "timestamptz", CALENDAR, time_zone="Asia/Tokyo")]))
    assert (outcome.blockers[0].code, outcome.blockers[0].rows) == ("cast_failure", 2)
    assert outcome.date_span == (date.min, date.min)


def test_a_column_that_could_not_be_read_does_not_pass_as_empty(tmp_path):
    source = Rows(["id", "v"], [("a", None)])
    source.info.columns[1] = SourceColumn(name="v", readable=False)
    snapshot = write_snapshot(source, tmp_path / "sales.parquet", new_key())
    assert codes(dry_run(snapshot, build_map([keep("id"), measure("v")])).blockers) == ["unreadable_column"]


def test_a_rule_that_cannot_run_does_not_hide_what_the_data_shows(table):
    source_map = build_map([keep("id"), measure("v", "integer")], filters=[{"reason": "Only prose."}])
    outcome = dry_run(table(id=["k1", "k1"], v=["secret", "1.5"]), source_map)
    assert codes(outcome.blockers) == ["key_not_unique", "cast_failure", "lossy_cast", "unsupported_rule"]
    assert not outcome.filters[0].was_tried
    assert not any(value in outcome.model_dump_json() for value in ("secret", "k1"))


@pytest.mark.parametrize(
    ("rules", "parts"),
    [
        ({}, {"filters": [[when("v", "one_of", values=["17"])]]}),
        ({}, {"filters": [[when("v", "equals", value="17")]]}),
        ({}, {"derived": [{"name": "f", "when": [when("v", "starts_with", value="17")]}]}),
        ({}, {"derived": [{"name": "f", "derived_from": "v", "value_map": [{"from": "17", "to": "x"}]}]}),
        ({}, {"derived": [{"name": "f", "type": "bigint", "formula": {"column": "v"}}], "derived_measures": ["f"]}),
        ({"null_tokens": ["17"]}, {}),
        ({"value_map": [{"from": "17", "to": "x"}]}, {}),
        ({"missing_policy": "sentinel:'17'"}, {"key": ["v"]}),
        ({"missing_policy": "fill:'17'"}, {"key": ["v"]}),
        ({"silver_type": "boolean", "true_values": ["17"]}, {}),
        ({"number_format": {"symbol": "17"}}, {}),
        ({"gold_placement": "fact_measure"}, {}),
        ({"silver_type": "date", "date_format": "%y", "gold_placement": CALENDAR}, {}),
    ],
)
def test_no_rule_can_confirm_a_guess_at_a_masked_value(table, rules, parts):
    right, wrong = table(v=["17", "", "20"]), table(v=["18", "", "20"])
    source_map = build_map([keep("id"), keep("v", "integer") | rules], **parts)
    assert dry_run(right, source_map) != dry_run(wrong, source_map)
    assert dry_run(right, source_map, masked={"v"}) == dry_run(wrong, source_map, masked={"v"})


def test_a_masked_column_is_still_cast_keyed_and_tested_for_blanks(table):
    filters = [[when("v", "blank")], [when("v", "equals", value="1")]]
    source_map = build_map([keep("id"), keep("v", "integer")], key=["v"], filters=filters)
    outcome = dry_run(table(v=["1", "1", "x", ""]), source_map, masked={"v"})
    assert (outcome.dropped_rows, codes(outcome.blockers)) == (1, ["key_not_unique", "ruling_pending", "cast_failure"])


def test_an_edit_recomputes_only_what_it_touches(table):
    snapshot = table(a=["1", "2"], b=["3", "4"])
    dry_run(snapshot, build_map([keep("id"), measure("a"), measure("b")]))
    before = cache.ARRAYS.misses
    dry_run(snapshot, build_map([keep("id"), measure("a", rename_to="renamed"), measure("b", "numeric(7,1)")]))
    assert cache.ARRAYS.misses == before + 1


def test_a_table_larger_than_the_cache_gives_the_same_ledger(table, monkeypatch):
    snapshot = table(v=[str(n % 700) for n in range(3000)])
    source_map = build_map([keep("id"), measure("v")], filters=[{"drop_duplicates": True}])
    expected = dry_run(snapshot, source_map)
    clear_cache()
    monkeypatch.setattr(cache.ARRAYS, "max_bytes", 30_000)
    monkeypatch.setattr(evaluator, "BATCH_ROWS", 256)
    assert dry_run(snapshot, source_map) == expected
    assert 0 < cache.ARRAYS.held_bytes <= 30_000


def test_showing_rows_finds_them_across_batches_and_leaves_no_value_in_memory(table, monkeypatch):
    snapshot = table(v=[str(n % 25) for n in range(30)])
    source_map = build_map([keep("id"), keep("v", "integer")], key=["v"])
    clear_cache()
    monkeypatch.setattr(evaluator, "BATCH_ROWS", 8)
    twins = rows_behind(snapshot, source_map, RowQuery(kind="key_repeats"), masked=(), limit=3, offset=1).rows
    assert [(row.number, row.before["v"], row.after["v"]) for row in twins] == [
        (26, "0", "0"),
        (2, "1", "1"),
        (27, "1", "1"),
    ]
    assert len(sample_rows(snapshot, source_map, masked=()).rows) == 20
    assert cache.ARRAYS.held_bytes == cache.COUNTS.held_bytes == 0


def test_a_dry_run_can_be_cancelled(table):
    class Impatient(Progress):
        def report(self, stage, done=0, total=None):
            if done:
                raise Cancelled

    with pytest.raises(Cancelled):
        dry_run(table(v=["1"]), build_map([keep("id"), measure("v")]), progress=Impatient())


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (json.dumps(plain_map([keep("id"), measure("v")])), 0, "v: 1,001.50 -> 1,001.50"),
        (json.dumps(plain_map([keep("id"), measure("v", "integer")])), 1, "step 4, lossy_cast"),
        ("columns: [", 2, "not valid YAML"),
    ],
    ids=["sound", "blocked", "unusable"],
)
def test_the_command_reports_by_its_exit_status(tmp_path, text, status, said):
    (tmp_path / "map.yaml").write_text(text)
    (tmp_path / "sales.csv").write_text("id,v\na,1.5\nb,1000\n")
    command = [sys.executable, "-m", "seshat_web", "dry-run", tmp_path / "map.yaml", tmp_path / "sales.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status
    assert said in (done.stderr if status == 2 else done.stdout)


def test_an_amount_whose_rows_all_go_is_counted_as_dropped_once(tmp_path):
    rows = [("a", "1", "10"), ("b", "1", "10"), ("c", "2", "4"), ("d", "2", "4"), ("e", "3", "1.5"), ("f", "3", "")]
    share = {"name": "share", "derived_from": "fee", "allocate": {"amount": "fee", "per": ["basket"]}}
    source_map = build_map(
        [keep("id"), keep("basket"), keep("fee", "numeric(9,2)")],
        filters=[[when("id", "one_of", values=["a", "c", "d", "e"])]],
        derived=[share],
        derived_measures=["share"],
    )
    [total] = dry_run(snapshot_of(tmp_path, ["id", "basket", "fee"], rows), source_map).totals
    assert (total.before, total.dropped, total.after) == (15.5, 5.5, 10)
