"""Renaming a source column changes no figure of a dry run, whichever rules read the column."""

import pytest

from seshat_engine.dryrun.joined import JoinedRows, OtherTable
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.maps import chain, rules
from seshat_engine.maps.differences import describe_changes
from seshat_engine.maps.document import Condition, RowFilter
from seshat_engine.maps.questions import renamed_key
from seshat_engine.maps.renaming import composed, rename_faults, renamed_map, reversed_names
from seshat_engine.profile.holds.successors import candidates
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.profile.renaming import renamed_profile
from seshat_engine.renamed_rows import SomeParts, renamed_rows
from seshat_engine.snapshot import temporary_snapshot
from seshat_engine.source import SourcePart
from tests.golden.exporting import SET, TABLES, map_of, rows_of
from tests.seshat_engine.sources import snapshot_of

NEW = "Now Called"


@pytest.fixture(scope="module")
def snapshots(tmp_path_factory):
    return {table: snapshot_of(tmp_path_factory.mktemp(table), *rows_of(table)) for table in (*TABLES, *SET)}


def figures(outcome):
    """All but what is listed by source name."""
    columns = {name: (one.nulls, one.filled) for name, one in outcome.columns.items()}
    counts = outcome.source_rows, outcome.dropped_rows, outcome.silver_rows, outcome.sums, outcome.flags
    filters = [(one.id, one.matched) for one in outcome.filters]
    return counts, columns, filters, [(one.id, one.unmatched) for one in outcome.lookups], len(outcome.blockers)


@pytest.mark.parametrize("table", [*TABLES, *SET])
def test_any_column_of_a_golden_map_can_be_renamed_and_renamed_back(snapshots, table):
    source_map, rows = map_of(table), snapshots[table]
    others = {name: OtherTable(snapshots[name], map_of(name)) for name in SET if name != table}
    before = dry_run(JoinedRows(rows, others), source_map)
    assert before.silver_rows
    for old in rows.positions:
        names = {old: NEW}
        if list(rename_faults(source_map, names)):
            assert old in source_map.unpivot.columns
            continue
        renamed = renamed_map(source_map, names)
        assert figures(dry_run(JoinedRows(renamed_rows(rows, names), others), renamed)) == figures(before), old
        assert old not in renamed.source_names
        assert not any(old in rule.inputs for rule in rules.all_rules(renamed)) or renamed.derived_named(old)
        assert (renamed.silver_names, renamed.gold_star.placements()) == (
            source_map.silver_names,
            source_map.gold_star.placements(),
        )
        assert renamed_map(renamed, reversed_names(names)) == source_map
        said = [one.sentence for one in describe_changes(source_map, renamed, renamed=names)]
        assert said == [f"The source column {old} is renamed {NEW}."]


@pytest.mark.parametrize("table", ["sales", "orders", "feed", "lines"])
def test_the_entry_that_the_new_name_was_given_meanwhile_leaves_no_trace(snapshots, table):
    source_map, profile = map_of(table), profile_snapshot(snapshots[table])
    for old in profile.by_name:
        meanwhile = chain.add_new_columns(renamed_profile(profile, {old: NEW}), source_map)
        assert meanwhile.column(NEW)
        assert renamed_map(meanwhile, {old: NEW}) == renamed_map(source_map, {old: NEW}), old


@pytest.mark.parametrize("table", ["sales", "feed"])
def test_a_renamed_profile_is_the_profile_of_the_renamed_rows(snapshots, table):
    rows = snapshots[table]
    names = {name: f"{name} " for name in rows.positions}  # the same words, so that the same is made of them
    expected, found = profile_snapshot(renamed_rows(rows, names)), renamed_profile(profile_snapshot(rows), names)
    assert found.to_plain() == expected.to_plain()


def test_an_unpivoted_column_cannot_be_renamed_where_a_rule_reads_its_header():
    source_map = map_of("budget")
    unpivot = source_map.unpivot
    source_map.row_filters, source_map.derived_columns = [], []
    assert not list(rename_faults(source_map, {unpivot.columns[0]: NEW}))
    test = Condition(column=unpivot.name_to, test="starts_with", value="Jan")
    source_map.row_filters = [RowFilter(id="F1", drop_when=[test])]
    assert "reads the text of its header" in next(rename_faults(source_map, {unpivot.columns[0]: NEW}))


def test_a_new_name_may_not_take_over_a_derived_column_that_rules_read():
    source_map = map_of("feed")
    read = {name for rule in rules.column_uses(source_map) for name in rule.inputs}
    derived = next(one.name for one in source_map.readable_derivations if one.name in read)
    assert "derived column" in next(rename_faults(source_map, {source_map.columns[0].source_name: derived}))


@pytest.mark.parametrize(
    ("steps", "whole"),
    [
        ([{"a": "b"}, {"b": "c"}], {"a": "c"}),
        ([{"a": "b"}, {"b": "a"}], {}),
        ([{"a": "b"}, {"c": "a"}], {"a": "b", "c": "a"}),
        ([{"a": "b"}, {"a": "c"}], {"a": "b"}),  # the second is a later column of the same name
    ],
)
def test_renames_one_after_another(steps, whole):
    assert composed(steps) == whole


def test_only_questions_on_source_columns_get_a_new_key():
    keys = [renamed_key(key, {"a:b": "c"}) for key in ("pii:a:b", "rollup:a:b", "unmatched:a:b", "grain")]
    assert keys == ["pii:c", "rollup:a:b", "unmatched:a:b", "grain"]


def test_some_parts_are_just_their_rows(tmp_path):
    rows = snapshot_of(tmp_path, ["n"], [[str(n)] for n in range(6)])
    parts = [SourcePart(name=name, row_count=2) for name in "abc"]
    rows.info = rows.info.model_copy(update={"parts": parts})
    with temporary_snapshot(SomeParts(rows, [0, 2])) as some:
        assert some.rows(range(some.row_count), [0]) == [["0"], ["1"], ["4"], ["5"]]


def profile_of(folder, **columns):
    folder.mkdir()
    return profile_snapshot(
        snapshot_of(folder, list(columns), [list(row) for row in zip(*columns.values(), strict=True)])
    )


def test_each_column_is_paired_with_the_one_that_has_its_data(tmp_path):
    kinds, amounts = ["cash", "card", "voucher"] * 10, [f"{n}.50" for n in range(30)]
    before = profile_of(tmp_path / "before", Paid=kinds, Amount=amounts)
    after = profile_of(tmp_path / "after", x=[f"{n}.25" for n in range(30)], y=kinds)
    found = candidates(before, after, ["Paid", "Amount"], ["x", "y"])
    assert [(one.name, one.is_recommended) for one in found["Paid"]] == [("y", True), ("x", False)]
    assert [one.name for one in found["Amount"]] == ["x", "y"]
    assert "share 3 of its 3 commonest values" in found["Paid"][0].fact
    assert not any(kind in one.fact for kind in kinds for one in found["Paid"])


def test_another_kind_of_data_in_the_same_place_is_not_recommended(tmp_path):
    before = profile_of(tmp_path / "before", Paid=["cash", "card"] * 10)
    after = profile_of(tmp_path / "after", Weight=[f"{n}.5" for n in range(20)])
    [only] = candidates(before, after, ["Paid"], ["Weight"])["Paid"]
    assert not only.is_recommended
    assert "Both are column 1." in only.fact
