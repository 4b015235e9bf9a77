"""Lookups on small made-up tables. tests/seshat_engine/sql holds them against plain Python and PostgreSQL."""

import json
import subprocess
import sys
from decimal import Decimal

import pytest

from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import rows_behind, sample_rows
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.maps.document import SourceMap, TableLookup
from seshat_engine.maps.other_maps import Unavailable
from seshat_engine.maps.reliance import reliances
from tests.seshat_engine.dryrun.maps import codes, keep, measure, plain_map, term, when

HASHED = {"transform": "hmac_sha256"}


def a_map(table_id, columns, lookups=(), **parts):
    plain = plain_map(columns, **parts) | {"lookups": list(lookups)}
    plain["meta"]["table_id"] = table_id
    return SourceMap.from_plain(plain)


def take(name, lookup="item", silver_type="text", **keys):
    return {"name": name, "type": silver_type, "derived_from": "id", "lookup": lookup, "take": name} | keys


def sales_map(item=None, derived=None, derived_measures=(), filters=(), **lookup):
    return a_map(
        "sales",
        [keep("id"), item or keep("item"), measure("amount")],
        [{"id": "item", "table": "items", "match": {"item": "id"}} | lookup],
        derived=derived or [take("label")],
        derived_measures=derived_measures,
        filters=filters,
    )


def items_map(key=None, label=None, **parts):
    return a_map("items", [key or keep("id"), label or keep("label"), keep("price", "numeric(8,2)")], **parts)


@pytest.fixture
def shop(table):
    def joined(sold=("a", "b", "a"), ids=("a", "b", "c"), their_map=None, unruled=(), **their_masks):
        items = table(id=ids, label=[f"Label {n}" for n in range(len(ids))], price=["2.50"] * len(ids))
        sales = table(item=sold, amount=[str(10**n) for n in range(len(sold))])
        return JoinedRows(sales, {"items": OtherTable(items, their_map or items_map(), **their_masks)}, unruled=unruled)

    return joined


def cells(rows, source_map, name="label"):
    with silver_relation(rows, source_map, columns=[name]) as silver:
        return [value for (value,) in silver.fetchall()]


def only_blocker(rows, source_map, **options):
    [found] = dry_run(rows, source_map, **options).blockers
    return found


def test_rows_that_one_lookup_drops_do_not_block_another_with_the_same_match(shop):
    source_map = sales_map()
    source_map.lookups.append(source_map.lookups[0].model_copy(update={"id": "again", "unmatched": "drop"}))
    outcome = dry_run(shop(sold=("a", "z")), source_map)
    assert (outcome.blockers, [one.unmatched for one in outcome.lookups]) == ([], [0, 1])


def test_each_row_takes_from_its_match(shop):
    outcome = dry_run(shop(), sales_map())
    [effect] = outcome.lookups
    assert (effect.matched, effect.unmatched, effect.other_rows, effect.sums_matched) == (3, 0, 3, {"amount": 111})
    assert (outcome.blockers, cells(shop(), sales_map())) == ([], ["Label 0", "Label 1", "Label 0"])


@pytest.mark.parametrize(
    ("unmatched", "labels", "total", "blockers"),
    [
        ("block", ["Label 0", None, None], 111, [("lookup_unmatched", 2)]),
        ("keep", ["Label 0", None, None], 111, []),
        ("drop", ["Label 0"], 1, []),
    ],
)
def test_unmatched_rows_are_counted_with_their_money_and_a_null_matches_nothing(
    shop, unmatched, labels, total, blockers
):
    rows, source_map = shop(["a", "x", ""], ["a", ""]), sales_map(unmatched=unmatched)
    outcome = dry_run(rows, source_map)
    assert (outcome.lookups[0].unmatched, outcome.lookups[0].sums_unmatched) == (2, {"amount": 110})
    assert (cells(rows, source_map), outcome.sums["amount"]) == (labels, total)
    assert [(one.code, one.rows) for one in outcome.blockers] == blockers
    assert [(one.id, one.matched) for one in outcome.filters] == [("item", 2)] * (unmatched == "drop")
    page = rows_behind(rows, source_map, RowQuery(kind="unmatched", name="item"), masked=())
    assert [row.number for row in page.rows] == [2, 3]


def test_a_row_that_a_filter_drops_needs_no_match_and_a_filter_can_test_what_is_taken(shop):
    filters = [[when("label", "blank")], [when("label", "one_of", values=["Label 1"])]]
    outcome = dry_run(shop(["a", "x", "b"]), sales_map(filters=filters))
    assert (outcome.blockers, outcome.sums["amount"], outcome.lookups[0].unmatched) == ([], 1, 0)


@pytest.mark.parametrize("label", [keep("label", "timestamp"), keep("label", **HASHED)])
def test_a_taken_moment_or_hash_can_be_tested_for_blanks(table, label):
    items = OtherTable(table(id=["a", "b"], label=["2024-01-01 10:00", ""], price=["1", "2"]), items_map(label=label))
    rows = JoinedRows(table(item=["a", "b"], amount=["1", "10"]), {"items": items})
    source_map = sales_map(
        derived=[take("label", silver_type=label["silver_type"])], filters=[[when("label", "blank")]]
    )
    outcome = dry_run(rows, source_map)
    assert (outcome.blockers, outcome.sums["amount"]) == ([], 1)


def test_an_amount_times_a_rate_is_not_summed_for_each_row_either(shop):
    worth = {
        "name": "worth",
        "type": "numeric(12,2)",
        "derived_from": "id",
        "formula": term("multiply", "price", "rate"),
    }
    taken = [take("price", silver_type="numeric(8,2)"), take("rate", "fx", "numeric(8,2)", take="price")]
    source_map = sales_map(derived=[*taken, worth], derived_measures=["worth"])
    source_map.lookups.append(TableLookup(id="fx", table="items", match={"item": "label"}, unmatched="keep"))
    rows = shop(["Label 0", "Label 0"], ["Label 0"])
    assert only_blocker(rows, source_map).code == "repeated_measure"


@pytest.mark.parametrize(
    "use",
    [
        {"derived_measures": ["price"]},
        {"filters": [[when("price", "blank")]]},
        {"filters": [[when("price", "less_than", value="1")]]},
        {"as_of": {"column": "amount", "from": "price"}},
    ],
)
def test_another_table_s_sentinel_is_never_taken_for_a_number(shop, use):
    their_map = a_map(
        "items", [keep("id"), keep("label"), keep("price", "numeric(8,2)", missing_policy="sentinel:'-1'")]
    )
    rows, taken = shop(their_map=their_map), [take("price", silver_type="numeric(8,2)")]
    assert only_blocker(rows, sales_map(derived=taken, **use)).code == "sentinel_taken"
    assert dry_run(rows, sales_map(derived=taken)).blockers == []


@pytest.mark.parametrize(("first", "blamed"), [("block", "item"), ("keep", "again")])
def test_rows_that_one_lookup_blocks_on_are_not_blamed_on_the_next(shop, first, blamed):
    source_map = sales_map(unmatched=first)
    source_map.lookups.append(TableLookup(id="again", table="items", match={"label": "label"}))
    found = only_blocker(shop(["a", "x"]), source_map)
    assert (found.lookup_id, found.rows) == (blamed, 1)


def test_only_the_other_table_s_surviving_rows_can_match(shop):
    without_b = items_map(filters=[[when("id", "one_of", values=["b"])]])
    assert only_blocker(shop(their_map=without_b), sales_map()).rows == 1


def test_a_key_that_repeats_blocks_and_multiplies_nothing(shop):
    rows = shop(ids=["a", "b", "a"])
    outcome = dry_run(rows, sales_map())
    assert (codes(outcome.blockers), outcome.silver_rows, outcome.sums["amount"]) == (["lookup_not_unique"], 3, 111)
    behind = rows_behind(rows, sales_map(), RowQuery.behind(outcome.blockers[0], outcome), masked=())
    assert [row.number for row in behind.rows] == [1, 3]


def test_numbers_of_different_types_match_by_value(shop):
    rows = shop(["7.00", "7.50"], ["7", "8"], items_map(keep("id", "integer")))
    assert cells(rows, sales_map(keep("item", "numeric(6,2)"), unmatched="keep")) == ["Label 0", None]


def test_as_of_finds_the_row_in_force_on_the_day(table):
    rates = table(ccy=["EUR", "EUR", "GBP"], since=["2024-02-01", "2024-01-01", "2024-04-01"], rate=["2", "1", "9"])
    rates_map = a_map("rates", [keep("id"), keep("ccy"), keep("since", "date"), keep("rate", "integer")])
    moments = ["2023-12-31 23:59", "2024-01-31 23:59", "2024-02-01 00:00", "2024-03-01 00:00"]
    sales = table(ccy=["EUR", "EUR", "EUR", "GBP"], at=moments)
    lookup = {"id": "fx", "table": "rates", "match": {"ccy": "ccy"}, "as_of": {"column": "at", "from": "since"}}
    columns = [keep("id"), keep("ccy"), keep("at", "timestamp")]
    source_map = a_map("sales", columns, [lookup], derived=[take("rate", "fx", "numeric(14,2)")])
    rows = JoinedRows(sales, {"rates": OtherTable(rates, rates_map)})
    assert cells(rows, source_map, "rate") == [None, Decimal(1), Decimal(2), None]


@pytest.mark.parametrize(
    ("formula", "blockers"),
    [
        (term("multiply", "price", {"value": "2"}), ["repeated_measure"]),
        (term("multiply", "price", "amount"), []),
    ],
)
def test_a_taken_amount_is_not_summed_for_each_row_that_shares_it(shop, formula, blockers):
    worth = {"name": "worth", "type": "numeric(12,2)", "derived_from": "id", "formula": formula}
    source_map = sales_map(derived=[take("price", silver_type="numeric(8,2)"), worth], derived_measures=["worth"])
    assert codes(dry_run(shop(), source_map).blockers) == blockers
    assert dry_run(shop(["a", "b"]), source_map).blockers == []


@pytest.mark.parametrize(
    ("source_map", "code", "words"),
    [
        (sales_map(table="goods"), "lookup_unavailable", 'there is no table "goods"'),
        (sales_map(table="sales"), "circular_rule", "cannot look itself up"),
        (sales_map(match={"label": "id"}), "circular_rule", "rules need each other"),
        (sales_map(match={"item": "code"}), "unknown_column", "Keep it in step 1 of items"),
        (sales_map(match={"item": "Item ID"}), "unknown_column", "is no silver name"),
        (sales_map(match={}), "unsupported_rule", "its match takes 1 to"),
        (sales_map(match={"item": "price"}), "bad_type", "is text and items.price is numeric(8,2)"),
        (sales_map(as_of={"column": "item", "from": "price"}), "bad_type", "as_of needs a date"),
        (sales_map(how="left"), "unsupported_rule", "not in the map's vocabulary"),
        (sales_map(derived=[take("price", silver_type="integer")]), "bad_type", "items.price is numeric(8,2)"),
        (sales_map(derived=[take("label", "other")]), "unsupported_rule", 'no lookup "other"'),
        (sales_map(derived=[take("label", take=None)]), "unsupported_rule", "both lookup and take"),
        (sales_map(filters=[{"id": "item", "drop_duplicates": True}]), "duplicate_name", "or of a filter"),
    ],
)
def test_a_lookup_that_cannot_run_names_its_cause(shop, source_map, code, words):
    found = only_blocker(shop(), source_map)
    assert (found.code, found.step) == (code, 5)
    assert words in found.message


def test_tables_that_look_each_other_up_are_named(shop):
    back = {"id": "sale", "table": "sales", "match": {"id": "item"}}
    rows = shop(their_map=items_map(lookups=[back]))
    rows = JoinedRows(rows, {**rows.tables, "sales": OtherTable(rows, sales_map())})
    found = only_blocker(rows, sales_map())
    assert (found.code, "items looks up sales looks up items" in found.message) == ("circular_rule", True)


def test_a_fault_in_the_other_table_is_not_taken_for_missing_values(shop):
    assert "gone" in only_blocker(JoinedRows(shop(), {"items": Unavailable("it is gone")}), sales_map()).message
    assert only_blocker(shop(their_map=items_map(filters=[[]])), sales_map()).code == "lookup_blocked"
    misfit = shop(their_map=items_map(label=keep("label", "date")))
    assert only_blocker(misfit, sales_map(derived=[take("label", silver_type="date")])).code == "lookup_blocked"
    assert dry_run(misfit, sales_map(derived=[take("price", silver_type="numeric(8,2)")])).blockers == []


@pytest.mark.parametrize("masked", ["id", "label"])
def test_a_masked_column_is_neither_matched_nor_taken(shop, masked):
    dry_run(shop(), sales_map())  # so that the cache holds what the mask must hide
    rows = shop(masked=frozenset([masked]))
    assert only_blocker(rows, sales_map()).code == "ruling_pending"
    assert "Label" not in sample_rows(rows, sales_map(), masked=()).model_dump_json()


def test_hashes_match_once_governance_has_ruled_on_both(shop):
    their_map, source_map = items_map(keep("id", **HASHED)), sales_map(keep("item", **HASHED))
    ruled = {"their_map": their_map, "masked": frozenset(["id"])}
    assert dry_run(shop(**ruled), source_map, masked=["item"]).lookups[0].matched == 3
    assert only_blocker(shop(**ruled, unruled=["item"]), source_map, masked=["item"]).code == "ruling_pending"
    waiting = JoinedRows(
        shop(), {"items": OtherTable(shop().tables["items"].snapshot, their_map, *[frozenset(["id"])] * 2)}
    )
    assert only_blocker(waiting, source_map, masked=["item"]).code == "ruling_pending"
    assert "only one of" in only_blocker(shop(**ruled), sales_map()).message


def test_a_taken_hash_stays_a_hash(shop):
    rows = shop(their_map=items_map(label=keep("label", **HASHED)), masked=frozenset(["label"]))
    first, second, third = cells(rows, sales_map())
    assert (len(first), first == third, first == second) == (64, True, False)
    part = {"name": "part", "derived_from": "id", "reads": "label", "substring": {"start": 1}}
    assert "is hashed" in only_blocker(rows, sales_map(derived=[take("label"), part])).message


def test_the_cache_follows_the_other_table_s_rows_and_rules(shop):
    assert cells(shop(), sales_map())[0] == "Label 0"
    assert cells(shop(ids=["b", "a"]), sales_map())[0] == "Label 1"
    assert cells(shop(their_map=items_map(label=keep("label", letter_case="upper"))), sales_map())[0] == "LABEL 0"


def sharing(**dimension):
    source_map = sales_map(derived=[take("label")], unmatched="keep")
    shared = {"name": "gold.dim_item", "surrogate_key": "item_sk", "attributes": ["label"], "lookup": "item"}
    plain = source_map.to_plain()
    plain["gold_star"]["dimensions"] = [shared | dimension]
    return SourceMap.from_plain(plain)


def test_a_shared_dimension_must_be_the_owner_s(shop):
    owner = items_map(label=keep("label", placement="dim:dim_item.label"))
    outcome = dry_run(shop(["a", "x"], their_map=owner), sharing())
    assert (outcome.blockers, outcome.dimensions["dim_item"].unknown_rows) == ([], 1)
    assert "builds no dimension of that name" in only_blocker(shop(), sharing()).message
    assert "its keys are item_sk and label" in only_blocker(shop(their_map=owner), sharing(surrogate_key="sk")).message


@pytest.mark.parametrize(
    ("changed", "moves"),
    [
        (items_map(key=keep("id", letter_case="upper")), True),
        (items_map(label=keep("label", null_tokens=["?"])), True),
        (items_map(label=keep("label", **HASHED)), True),
        (items_map(filters=[[when("price", "blank")]]), True),
        (a_map("items", [keep("id"), keep("price")]), True),
        (a_map("items", [keep("label", reason="Reworded."), keep("id"), measure("price", "numeric(20,4)")]), False),
        (items_map(derived=[{"name": "cheap", "when": [when("price", "blank")]}]), False),
    ],
)
def test_only_the_rules_relied_on_move_the_fingerprint(changed, moves):
    [need] = reliances(sales_map(), {"items": items_map()}).values()
    assert need.columns == ("id", "label")
    assert (need.fingerprint(changed) != need.fingerprint(items_map())) == moves


def test_reliance_follows_a_taken_column_to_the_table_that_it_comes_from():
    lookups = [{"id": name, "table": f"{name}s", "match": {"label": "id"}} for name in ("kind", "maker")]
    maps = {"items": items_map(lookups=lookups, derived=[take("family", "kind"), take("town", "maker")])}
    needs = reliances(sales_map(derived=[take("family")]), maps)
    assert [(table, need.columns) for table, need in needs.items()] == [
        ("kinds", ("family", "id")),
        ("makers", ()),
        ("items", ("family", "id")),
    ]


@pytest.mark.parametrize(
    ("given", "status", "said"),
    [
        (["items"], 1, "item: 1 matched in items, 1 unmatched"),
        ([], 2, 'The table "items" is looked up. Give it with --lookup MAP FILE.'),
        (["items", "items"], 2, "items.yaml needs a meta.table_id of its own"),
    ],
)
def test_the_command_takes_each_table_that_is_looked_up(tmp_path, given, status, said):
    tables = {
        "sales": (sales_map(), "id,item,amount\n1,a,5\n2,x,6\n"),
        "items": (items_map(), "id,label,price\na,A,1\n"),
    }
    for name, (source_map, rows) in tables.items():
        (tmp_path / f"{name}.yaml").write_text(json.dumps(source_map.to_plain()))
        (tmp_path / f"{name}.csv").write_text(rows)
    others = [part for name in given for part in ("--lookup", tmp_path / f"{name}.yaml", tmp_path / f"{name}.csv")]
    command = [sys.executable, "-m", "seshat_web", "dry-run", tmp_path / "sales.yaml", tmp_path / "sales.csv", *others]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status
    assert said in (done.stderr if status == 2 else done.stdout)
