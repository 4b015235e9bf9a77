"""A relationship's counts against a count made in plain Python, and its remedies against the dry run."""

import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.errors import InputError
from seshat_engine.relationships.proof import prove
from seshat_engine.relationships.rows import relationship_rows, row_numbers
from tests.examples import examples
from tests.seshat_engine.dryrun.maps import keep
from tests.seshat_engine.dryrun.test_lookups import a_map
from tests.seshat_engine.relationships.schemas import table

TEXTS = [None, "", " ", "a", " a\t", "A", "b", "é", "É", "N/A"]
NUMBERS = [None, "7", "007", "7.0", "+7", "8", "08", "-8", "0", "N/A"]


def rows_of(kinds):
    return st.lists(st.tuples(*map(st.sampled_from, kinds)), max_size=9)


PAIRS = st.lists(st.sampled_from([TEXTS, NUMBERS]), min_size=1, max_size=3).flatmap(
    lambda kinds: st.tuples(st.just(len(kinds)), rows_of(kinds), rows_of(kinds))
)


def keys_of(rows, remedies):
    def cleaned(cell, kind):
        cell = (cell or "").strip() or None
        if kind == "number":
            return None if cell in (None, "N/A") else int(float(cell))
        return cell.upper() if cell and kind == "letter_case" else cell

    return [tuple(cleaned(cell, remedies.get(f"c{place}")) for place, cell in enumerate(row)) for row in rows]


def recount(ours, theirs, remedies):
    ours, theirs = keys_of(ours, remedies), keys_of(theirs, remedies)
    held = Counter(key for key in theirs if None not in key)

    def outcome(key):
        absent = [cell == "N/A" and cell not in [row[place] for row in theirs] for place, cell in enumerate(key)]
        return "matched" if key in held else "blank" if None in key or any(absent) else "orphans"

    rows = {name: [n for n, key in enumerate(ours) if outcome(key) == name] for name in ("matched", "orphans", "blank")}
    return rows, held, Counter(key for key in ours if key in held)


@examples(few=40, many=300)
@given(PAIRS)
@example((1, [("007",)], [("7",), ("N/A",), ("N/A",)]))  # placeholders that a remedy makes NULL are no repeated key
def test_every_count_is_that_of_plain_python(pair):
    width, ours, theirs = pair
    names = [f"c{place}" for place in range(width)]
    with tempfile.TemporaryDirectory() as folder:
        child, parent = (
            table(Path(folder), label, {name: [row[place] for row in rows] for place, name in enumerate(names)})
            for label, rows in (("child", ours), ("parent", theirs))
        )
        proven = prove(child, names, parent, names)
        rows, held, used = recount(ours, theirs, {})
        for count, numbers in rows.items():
            assert row_numbers(proven, child, parent, count).tolist() == numbers
            assert getattr(proven, count) == len(numbers)
        assert len(row_numbers(proven, child, parent, "parent_rows_repeated")) == proven.parent_rows_repeated
    if miss := proven.near_miss:
        rows, held, used = recount(ours, theirs, {remedy.from_column: remedy.kind for remedy in miss.remedies})
        assert proven.matched < miss.matched == len(rows["matched"])
        assert miss.orphans == len(rows["orphans"])
    assert proven.parent_rows_matched == sum(held[key] for key in used)
    assert proven.parent_rows_repeated == sum(count for count in held.values() if count > 1)
    assert proven.is_many_to_one == (proven.parent_rows_repeated == 0)
    assert (proven.cardinality == "one_to_one") == (proven.is_many_to_one and set(used.values()) == {1})


def proven_on(folder, ours, theirs):
    return prove(table(folder, "sales", {"day": ours}), ["day"], table(folder, "days", {"day": theirs}), ["day"])


@pytest.mark.parametrize(
    ("ours", "theirs", "from_keys", "to_keys"),
    [
        (["007", "7.0"], ["7", "8"], {"silver_type": "integer"}, {"silver_type": "integer"}),
        (["03000000000", "7"], ["3000000000", "7"], {"silver_type": "bigint"}, {"silver_type": "bigint"}),
        (["ab", "Cd"], ["AB", "cd"], {"letter_case": "upper"}, {"letter_case": "upper"}),
        (
            ["01/02/2024", "03/02/2024"],  # only the calendar tells that the day comes first
            ["2024-02-01", "2024-02-03"],
            {"silver_type": "date", "date_format": "%d/%m/%Y"},
            {"silver_type": "date", "date_format": "%Y-%m-%d"},
        ),
        (
            ["2024-02-01", "2024-02-03"],
            ["2024-02-01 00:00:00", "2024-02-03 00:00:00", "2024-02-03 12:00:00"],
            {"silver_type": "timestamp", "date_format": "%Y-%m-%d"},
            {"silver_type": "timestamp", "date_format": "%Y-%m-%d %H:%M:%S"},
        ),
    ],
)
def test_a_near_miss_gives_the_keys_with_which_a_lookup_matches(tmp_path, ours, theirs, from_keys, to_keys):
    sales, days = (
        table(tmp_path, "sales", {"id": [1, 2], "day": ours}),
        table(tmp_path, "days", {"id": range(len(theirs)), "day": theirs}),
    )
    miss = prove(sales, ["day"], days, ["day"]).near_miss
    [remedy] = miss.remedies
    assert (miss.matched, miss.orphans, remedy.from_keys, remedy.to_keys) == (2, 0, from_keys, to_keys)

    lookup = {"id": "day", "table": "days", "match": {"day": "day"}}
    from_keys = from_keys | {"number_format": remedy.to_plain()["from_number_format"]}
    our_map = a_map("sales", [keep("id"), keep("day") | from_keys], [lookup])
    other = OtherTable(days.snapshot, a_map("days", [keep("id"), keep("day") | to_keys]))
    outcome = dry_run(JoinedRows(sales.snapshot, {"days": other}), our_map)
    assert (outcome.blockers, outcome.lookups[0].matched) == ([], 2)


@pytest.mark.parametrize(("ours", "theirs"), [(["07"], ["7", "007"]), (["Ab"], ["ab", "AB"]), (["07"], ["7", "x"])])
def test_no_remedy_merges_two_keys_or_loses_one(tmp_path, ours, theirs):
    proven = proven_on(tmp_path, ours, theirs)
    assert (proven.orphans, proven.near_miss) == (1, None)


def test_a_placeholder_is_blank_unless_the_other_table_holds_it(tmp_path):
    proven = proven_on(tmp_path, ["NA", "NULL", "EU"], ["NA", "EU"])
    assert (proven.matched, proven.blank, proven.orphans) == (2, 1, 0)


def test_the_rows_behind_a_count_are_masked(tmp_path):
    sales = table(tmp_path, "sales", {"shop": [1, 5, 6], "email": ["a@example.com", "b@example.com", None]})
    shops = table(tmp_path, "shops", {"id": [1, 2, 1]})
    proven = prove(sales, ["shop"], shops, ["id"])
    page = relationship_rows(proven, sales, shops, masked={"email"}, limit=1)
    assert (page.total, page.involved, page.rows[0].number, page.rows[0].cells) == (2, ["shop"], 2, ["5", None])
    repeats = relationship_rows(proven, sales, shops, "parent_rows_repeated", masked=())
    assert [row.number for row in repeats.rows] == [1, 3]


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ([], [], "at least one"),
        (["a", "b"], ["a"], "2 columns of pairs and 1 of pairs"),
        (["a", "a"], ["a", "b"], "a column twice"),
        (["a"], ["c"], "pairs has no column 'c'"),
        (["a"], ["a"], "match itself"),
    ],
)
def test_a_relationship_that_cannot_be_measured_is_refused(tmp_path, ours, theirs, cause):
    pairs = table(tmp_path, "pairs", {"a": [1], "b": [2]})
    with pytest.raises(InputError, match=cause):
        prove(pairs, ours, pairs, theirs)
