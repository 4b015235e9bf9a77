"""Derived columns that build on each other: what blocks them, and what editing one does to the others."""

from itertools import pairwise

import pytest

from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.checks import static_blockers
from seshat_engine.maps.document import DerivedColumn, Split
from seshat_engine.maps.masking import concealed
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.reuse.applying_defaults import apply_default
from seshat_engine.maps.reuse.team_defaults import extract_default
from seshat_engine.maps.rules.scope import MAX_CHAIN
from seshat_engine.maps.star import edits, layout
from seshat_engine.maps.steps import derive, filters, keep, personal
from tests.golden.exporting import map_of, rows_of
from tests.seshat_engine.dryrun import maps
from tests.seshat_engine.dryrun.maps import build_map, codes, term, when

NAMES = ["id", "sku", "day", "qty", "fee"]
SHARE = {"name": "share", "allocate": {"amount": "fee", "per": ["sku"]}}


def blockers_of(*derived, filters=(), **fee):
    columns = [maps.keep("id"), maps.keep("sku"), maps.keep("day", "date"), maps.keep("qty", "integer")]
    columns.append(maps.keep("fee", "numeric(9,2)", **fee))
    return static_blockers(build_map(columns, derived=derived, filters=filters), NAMES)


def twice(name, read):
    return {"name": name, "type": "bigint", "formula": term("add", read, read)}


@pytest.fixture
def feed(typed):
    table = typed(*rows_of("feed"))
    return table, map_of("feed")


@pytest.mark.parametrize(
    "found",
    [
        lambda: blockers_of(twice("a", "a")),
        lambda: blockers_of(twice("a", "b"), twice("b", "c"), twice("c", "a"), twice("d", "a")),
        lambda: blockers_of(SHARE, filters=[[when("share", "equals", value="0")]]),
        lambda: blockers_of(twice("a", "fee"), fill_from=term("add", "a", "qty")),
    ],
)
def test_a_circle_has_one_blocker(found):
    assert codes(found()) == ["circular_rule"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_is_refused_from_the_same_link_in_any_order(order):
    names = ["qty", *(f"step_{n}" for n in range(1, MAX_CHAIN + 2))]
    chain = [{"name": name, "reads": read, "substring": {"start": 1}} for read, name in pairwise(names)]
    chain.append({"name": "too_far", "reads": names[-1], "substring": {"start": 1}})
    [refusal] = blockers_of(*chain[::order])
    assert refusal.message.startswith('The derived column "too_far" cannot run: it builds on more than')


@pytest.mark.parametrize(
    ("entry", "code", "words"),
    [
        ({"split": {"separator": "", "part": 1}}, "unsupported_rule", "separator is empty"),
        ({"split": {"separator": "-", "part": 0}}, "unsupported_rule", "counts from 1"),
        ({"split": {"separator": "-", "part": 1, "regex": True}}, "unsupported_rule", '"regex" is not in'),
        ({"substring": {"start": 1, "length": 0}}, "unsupported_rule", "its length is 1 to"),
        ({"concat": {"columns": ["sku", "gone"]}}, "unknown_column", 'no column "gone"'),
        ({"json_path": ["a"], "type": "date", "date_format": "%d"}, "unsupported_rule", "has no year"),
        ({"cases": [{"when": [], "then": "x"}]}, "unsupported_rule", "no condition"),
        ({"cases": [{"when": [when("qty", "blank")], "then": "x"}], "type": "integer"}, "unsupported_rule", "not a"),
        ({"date_part": "year"}, "unsupported_rule", "holds no day"),
        ({"date_part": "hour", "reads": "day"}, "unsupported_rule", "holds no hour"),
        ({"date_part": "decade", "reads": "day"}, "unsupported_rule", "not a part of a date"),
        ({"days_between": {"from": "day", "to": "day"}, "type": "text"}, "bad_type", "integer or bigint"),
        ({"allocate": {"amount": "sku", "per": ["id"]}}, "unsupported_rule", "not a number"),
        ({"allocate": {"amount": "fee", "per": []}}, "unsupported_rule", "1 to 32 columns"),
    ],
)
def test_a_rule_that_cannot_run_says_why_and_those_built_on_it_add_nothing(entry, code, words):
    [found] = blockers_of(
        {"name": "made", "derived_from": "sku"} | entry, {"name": "flag", "when": [when("made", "blank")]}
    )
    assert (found.code, words in found.message) == (code, True), found.message


def test_a_name_means_the_source_column_before_a_derived_one():
    columns = [maps.keep("id"), maps.keep("qty", "integer") | {"rename_to": "raw_qty"}]
    plan, blockers = resolve(build_map(columns, derived=[twice("qty", "qty"), twice("more", "qty")]), ["id", "qty"])
    assert (blockers, plan.columns[2].rule) == ([], plan.columns[3].rule)


def test_what_is_made_from_a_masked_column_does_not_run_and_its_values_are_hidden(feed):
    table, source_map = feed
    plan, blockers = resolve(source_map, table.profile.by_name, masked=["sku"])
    assert set(codes(blockers)) == {"ruling_pending"}
    assert {"colour", "family", "aisle"}.isdisjoint(column.name for column in plan.columns)
    [hidden] = concealed([source_map], ["sku"])
    assert [value for value in ("TEST", "TEA") if value in str(hidden.to_plain())] == []
    assert "TEST" not in rules.FilterRule(source_map.row_filters[2]).describe(rules.masking(source_map, ["sku"]))


def test_a_refusal_takes_out_all_that_is_built_on_the_column(feed):
    table, source_map = feed
    refused = personal.refuse(table.profile, source_map, "payload")
    gone = {one.name for one in source_map.derived_columns} - {one.name for one in refused.derived_columns}
    assert gone == {"cents", "net", "is_gift", "amount", "size", "freight_share"}
    assert table.blockers(refused) == set()


def test_the_latest_row_may_go_by_a_hashed_key_but_not_by_one_in_clear():
    latest = [{"keep_latest": {"per": ["id"], "by": ["day"]}}]
    for rule, expected in ({"transform": "hmac_sha256"}, []), ({}, ["ruling_pending"]):
        source_map = build_map([maps.keep("id", **rule), maps.keep("day", "date")], filters=latest)
        assert codes(resolve(source_map, ["id", "day"], masked=["id"])[1]) == expected


def test_renaming_a_derived_column_reaches_the_rules_that_use_it(feed):
    table, source_map = feed
    before = table.run(source_map)
    for old in ("colour", "cents", "sold_at", "amount"):
        entry = source_map.derived_named(old).model_copy(update={"name": f"new_{old}"})
        source_map = derive.add_derived(table.profile, source_map, entry, replacing=old)
    after = table.run(source_map)
    assert (after.blockers, after.silver_rows, after.date_span) == ([], before.silver_rows, before.date_span)
    assert after.sums == {"new_amount": before.sums["amount"], "freight_share": before.sums["freight_share"]}


def test_a_derived_column_that_others_use_stays_and_no_edit_makes_a_circle(feed):
    table, source_map = feed
    with pytest.raises(InputError, match="colour is used by F3"):
        derive.remove_derived(table.profile, source_map, "colour")
    circle = DerivedColumn(name="cents", type="integer", derived_from="amount", split=Split(separator=".", part=1))
    with pytest.raises(InputError, match="rules need each other"):
        derive.add_derived(table.profile, source_map, circle, replacing="cents")
    with pytest.raises(InputError, match="rules need each other"):
        filters.add_filter(table.profile, source_map, [filters.condition("freight_share", "blank")], "Why not.")


def test_a_column_whose_text_is_read_can_be_dropped(feed):
    table, source_map = feed
    source_map = edits.place(table.profile, source_map, ["sku", "colour", "grams", "family", "aisle"], "degenerate_dim")
    dropped = keep.drop(table.profile, source_map, ["sku"])
    colour = dropped.derived_named("colour")
    assert (colour.derived_from, colour.reads) == ("order_id", "sku")
    outcome = table.run(dropped)
    assert (outcome.blockers, outcome.columns["colour"]) == ([], table.run(source_map).columns["colour"])
    with pytest.raises(InputError, match="changed_at is used by F1"):
        keep.drop(table.profile, source_map, ["changed_at"])


def test_the_calendar_moves_between_a_derived_and_a_source_date(feed):
    table, source_map = feed
    by_shipping = edits.place(table.profile, source_map, ["shipped"], layout.CALENDAR)
    assert [str(day) for day in table.run(by_shipping).date_span] == ["2024-03-16", "2024-04-10"]
    back = table.run(edits.place(table.profile, by_shipping, ["sold_at"], layout.CALENDAR))
    assert (back.blockers, back.date_span) == ([], table.run(source_map).date_span)


def test_a_team_default_carries_the_rules_over_in_the_order_that_they_need(feed):
    table, source_map = feed
    bare = source_map.model_copy(deep=True, update={"row_filters": []})
    for one in source_map.derived_columns:
        layout.take_out(bare, one.name)
    bare.derived_columns = []
    for step in (5, 6):
        applied = apply_default(table.profile, bare, extract_default(table.profile, source_map, step))
        assert applied.notes == []
        bare = applied.source_map
    assert table.run(bare).sums == table.run(source_map).sums


def test_laying_the_star_out_again_keeps_derived_measures_and_a_derived_date(feed):
    table, source_map = feed
    again = edits.propose_star(table.profile, source_map)
    assert layout.calendar_column(again).silver_name == "sold_at"
    assert {"amount", "freight_share"} <= set(again.gold_star.fact.additive_money_measures)
    assert table.blockers(again) == set()
