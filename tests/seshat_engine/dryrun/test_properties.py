from datetime import UTC, datetime
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.dryrun import evaluator
from seshat_engine.dryrun.cache import clear_cache
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import rows_behind
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.dryrun.typed_rows import evaluating_rows
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.plan import resolve
from tests.examples import SLOW, examples
from tests.seshat_engine.dryrun.members import members_of
from tests.seshat_engine.dryrun.reference import Reading
from tests.seshat_engine.dryrun.strategies import HEADER, plain_maps, tables
from tests.seshat_engine.sources import snapshot_of

NOTES = {"cast_failure": "failed", "lossy_cast": "lossy", "sentinel_collision": "collides"}


@pytest.fixture(autouse=True)
def _several_batches(monkeypatch):
    monkeypatch.setattr(evaluator, "BATCH_ROWS", 10)


def total(rows, name, fills):
    return sum(row[name].value or 0 for row in rows if ("filled" in row[name].notes) in fills)


def exact(sums):
    return {name: Fraction(value) for name, value in sums.items()}


def check_rows_and_totals(outcome, expected):
    def dropped(by):
        return [row for row, ids in zip(expected.cells, expected.dropped_by, strict=True) if by(ids)]

    def totals(rows, *fills):
        return {name: total(rows, name, fills) for name in ("qty", "total", "margin")}

    assert (outcome.silver_rows, outcome.dropped_rows) == (len(expected.survivors), len(dropped(bool)))
    assert exact(outcome.sums) == totals(expected.survivors, True, False)
    assert exact(outcome.sums_before) == totals(expected.cells, False)
    assert exact(outcome.sums_dropped) == totals(dropped(bool), False)
    assert exact(outcome.sums_filled) == totals(expected.survivors, True)
    assert outcome.flags == {"flag": sum(row["flag"].value for row in expected.survivors)}
    assert len(outcome.filters) == len(expected.plain["row_filters"])
    for effect in outcome.filters:
        matched = dropped(lambda ids, name=effect.id: name in ids)
        assert (effect.matched, effect.only_this) == (len(matched), expected.dropped_by.count([effect.id]))
        assert exact(effect.sums) == totals(matched, False)


def check_columns_and_star(outcome, expected):
    silver, blockers = expected.silver(), set()
    for name in expected.cells[0] if expected.cells else ():
        effect = {note: expected.noted(name, note) for note in ("filled", "remapped", "unmapped")}
        effect |= {"rounded": rows} if (rows := expected.noted(name, "rounded")) else {}
        assert outcome.columns[name].to_plain() == {"nulls": sum(row[name] is None for row in silver), **effect}
        blockers |= {(code, name, expected.noted(name, note)) for code, note in NOTES.items()}

    keys = [tuple(row[name] for name in expected.plain["meta"]["primary_key"]) for row in silver]
    surplus, missing = len(keys) - len(set(keys)), sum(None in key for key in keys)
    assert outcome.key.to_plain() == {"is_unique": not surplus + missing, "surplus_rows": surplus, "missing": missing}

    members = expected.members().values()
    fanned = [rows for rows in members if len({row.get("label") for row in rows} - {None}) > 1]
    effect = {"members": len(members), "unknown_rows": len(silver) - sum(map(len, members))}
    assert outcome.dimensions["dim_item"].to_plain() == {**effect, "fan_out_members": len(fanned)}

    days = [day_of(row["day"], expected.plain["columns"][6]) for row in silver if row["day"]]
    assert outcome.date_span == ((min(days), max(days)) if days else None)
    blockers |= {
        ("key_not_unique", None, surplus or missing),
        ("fact_date_missing", "day", len(silver) - len(days)),
        ("dimension_fan_out", "label", 0 if "fan_out" in expected.dimension else sum(map(len, fanned))),
    }
    assert {(one.code, one.silver_name, one.rows) for one in outcome.blockers} == {one for one in blockers if one[2]}


def day_of(moment, column):
    if not isinstance(moment, datetime):
        return moment
    zone = ZoneInfo(column["time_zone"]) if "time_zone" in column else UTC
    return (moment.astimezone(zone) if moment.tzinfo else moment).date()


@examples(few=6, many=70, **SLOW)
@given(rows=tables(), plain=plain_maps())
def test_the_ledger_agrees_with_a_plain_reading(tmp_path, rows, plain):
    snapshot, source_map = snapshot_of(tmp_path, HEADER, rows), SourceMap.from_plain(plain)
    outcome, expected = dry_run(snapshot, source_map), Reading(HEADER, rows, plain)
    check_rows_and_totals(outcome, expected)
    check_columns_and_star(outcome, expected)
    for blocker in outcome.blockers:
        page = rows_behind(snapshot, source_map, RowQuery.behind(blocker, outcome), masked=(), limit=1)
        assert page.total >= blocker.rows if blocker.code == "key_not_unique" else page.total == blocker.rows


@examples(few=5, many=40, **SLOW)
@given(rows=tables(), plain=plain_maps())
def test_silver_and_its_dimension_agree_with_a_plain_reading(tmp_path, rows, plain):
    snapshot, source_map = snapshot_of(tmp_path, HEADER, rows), SourceMap.from_plain(plain)
    expected = Reading(HEADER, rows, plain)
    with silver_relation(snapshot, source_map) as silver:
        assert silver.to_arrow_table().to_pylist() == expected.silver()
    if "label" in expected.dimension["attributes"]:
        found = members_of(snapshot, source_map)
        assert len(found) == len(expected.members())
        # With no remedy, a member that has several labels blocks the map, and may show any of them.
        settled = {
            (key[0], expected.label_of(rows))
            for key, rows in expected.members().items()
            if "fan_out" in expected.dimension or len({row["label"] for row in rows} - {None}) < 2
        }
        assert settled <= found


@examples(few=5, many=40, **SLOW)
@given(rows=tables(), plain=plain_maps())
def test_rows_in_memory_come_out_as_those_of_a_snapshot(tmp_path, rows, plain):
    rules = [column.rule for column in resolve(SourceMap.from_plain(plain), HEADER)[0].columns]

    def cells(data):
        vectors = map(data.vector, rules)
        return [(one.values.take(one.codes).to_pylist(), one.marks[one.codes].tolist()) for one in vectors]

    with evaluator.evaluating(snapshot_of(tmp_path, HEADER, rows)) as data:
        expected = cells(data)
    with evaluating_rows([dict(zip(HEADER, row, strict=True)) for row in rows], rules) as data:
        assert cells(data) == expected


@examples(few=2, many=10, **SLOW)
@given(rows=tables(), other_rows=tables(), plain=plain_maps(), other=plain_maps(), edited=st.permutations(range(8)))
def test_a_warm_run_gives_what_a_cold_one_does(tmp_path, rows, other_rows, plain, other, edited):
    maps = [SourceMap.from_plain(plain)]
    for place in edited[:3]:
        plain["columns"][place] = other["columns"][place]
        maps.append(SourceMap.from_plain(plain))
    maps.append(SourceMap.from_plain(plain | {"row_filters": other["row_filters"]}))
    snapshot = snapshot_of(tmp_path, HEADER, rows)
    runs = [(snapshot, one, ()) for one in maps]
    runs += [(snapshot, maps[0], {"item", "qty"}), (snapshot_of(tmp_path, HEADER, other_rows), maps[0], ())]
    warm = [dry_run(snapshot, source_map, masked=masked) for snapshot, source_map, masked in runs]
    for outcome, (snapshot, source_map, masked) in zip(warm, runs, strict=True):
        clear_cache()
        assert dry_run(snapshot, source_map, masked=masked) == outcome
