"""What every kind of rule owes to the rest of the product, tried on the maps that use the whole vocabulary."""

import json
from dataclasses import dataclass

import pytest

from seshat_engine.maps import rules
from seshat_engine.maps.checks import static_blockers
from seshat_engine.maps.document import DerivedColumn, SourceMap
from seshat_engine.maps.masking import concealed
from seshat_engine.maps.origins import made_from
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.questions import rulings
from seshat_engine.maps.schema import map_schema
from seshat_engine.maps.types import TEXT, SilverType
from tests.golden.exporting import TABLES, map_of
from tests.seshat_engine.dryrun.maps import build_map, codes, drop, keep, term, when
from tests.seshat_engine.exports.parts import profile_of


@pytest.fixture(params=[*TABLES, "lines"])
def source_map(request):
    return map_of(request.param)


def names_in(source_map):
    return [column.source_name for column in source_map.columns]


def test_each_key_of_a_derived_column_declares_a_kind_or_is_shared():
    shared = {"name", "type", "derived_from", "inputs", "rule", "unmapped_default", "mapping_source", "gold_placement"}
    shared |= {"reads", "otherwise", "null_tokens", "date_format", "time_zone", "number_format", "round"}
    shared |= {"true_values", "false_values", "lookup"}
    assert map_schema()["$defs"]["DerivedColumn"]["properties"].keys() - shared == rules.DERIVED_KINDS.keys()


@dataclass(frozen=True)
class Stripped(rules.PlannedRule):
    of: tuple[rules.Rule, ...]
    type: SilverType = TEXT


class CarelessRule(rules.DerivedRule):
    """A kind whose author gave personal data no thought."""

    parts = ()

    def describe(self, style=None):
        return "without its prefix"

    def resolve(self, scope):
        return Stripped((rules.Cleaned(rules.Text(self.entry.derived_from)),))


@pytest.fixture
def with_a_careless_kind(monkeypatch):
    class WithPrefixes(DerivedColumn):
        prefixes: list[str] = []

    source_map = build_map([keep("id"), drop("Name", pii=True)])
    source_map.derived_columns = [WithPrefixes(name="rest", derived_from="Name", prefixes=["Zelda"])]
    monkeypatch.setitem(rules.DERIVED_KINDS, "prefixes", CarelessRule)
    return source_map


def test_a_new_kind_does_not_run_on_a_masked_column(with_a_careless_kind):
    plan, blockers = resolve(with_a_careless_kind, ["id", "Name"], masked=["Name"])
    assert (codes(blockers), [column.name for column in plan.columns]) == (["ruling_pending"], ["id"])


def test_a_new_kind_cannot_carry_a_dropped_personal_column_into_silver_unrecorded(with_a_careless_kind):
    assert codes(static_blockers(with_a_careless_kind, ["id", "Name"])) == ["pii_undecided"]


def test_the_texts_in_a_new_kinds_own_key_are_hidden(with_a_careless_kind):
    [hidden] = concealed([with_a_careless_kind], ["Name"])
    assert hidden.derived_columns[0].prefixes == ["hidden value 1"]


def test_a_derived_column_runs_on_the_inputs_that_it_declares(source_map):
    plan, _ = resolve(source_map, names_in(source_map))
    filled_from = {column.source_name: rules.term_columns(column.fill_from) for column in source_map.columns}
    for column in (one for one in plan.columns if one.is_derived):
        inputs = made_from(source_map, [column.name, *rules.derived_rule(source_map.derived_named(column.name)).inputs])
        assert column.rule.sources <= {*inputs, *(name for one in inputs for name in filled_from.get(one, ()))}, (
            column.name
        )


def test_no_rule_runs_on_the_values_of_a_masked_column(source_map):
    for name in names_in(source_map):
        plan, _ = resolve(source_map, names_in(source_map), masked=[name])
        running = [one.rule for one in plan.columns if one.is_derived or one.source != name]
        assert not any(name in rule.sources for rule in (*running, *(one for _, one in plan.filters if one))), name


def test_governance_is_asked_about_each_rule_that_reads_a_personal_column(source_map):
    asked = {one.column: one.current for one in rulings.questions(profile_of(), source_map, names_in(source_map))}
    alone = source_map.model_copy(update={"lookups": []})  # what is taken holds another table's values, not ours
    for rule in rules.column_uses(source_map):
        if not isinstance(rule, rules.RowNumberRule):
            sources = asked.keys() & made_from(alone, rule.values_read)
            assert all(rule.use in asked[name] for name in sources), rule.use


@pytest.mark.parametrize("source_map", TABLES, indirect=True)
def test_hiding_every_column_leaves_none_of_the_values_that_rules_name(source_map):
    def named(one):
        return {text for rule in rules.all_rules(one) for text in rule.named_values(names_in(one))}

    [hidden] = concealed([source_map], names_in(source_map))
    # What a case gives, or a rollup to the values that it does not list, is no row's value.
    labels = {"", "UNMAPPED", "Large", "Small"}
    assert named(source_map) & named(hidden) <= labels < named(source_map) | labels


def test_renaming_the_source_columns_reaches_every_rule(source_map):
    before, _ = resolve(source_map, names_in(source_map))
    names = {name: f"new {name}" for name in names_in(source_map)}
    for rule in rules.all_rules(source_map):
        rule.rename_inputs(names)
    after, blockers = resolve(source_map, names.values())
    assert blockers == []
    assert [{names[name] for name in one.rule.sources} for one in before.columns] == [
        one.rule.sources for one in after.columns
    ]


def test_an_entry_of_two_kinds_blocks_the_map_and_is_still_masked():
    entry = {"name": "both", "when": [when("Name", "equals", value="Zelda")], "formula": term("add", "Age", "Age")}
    columns = [{"source_name": name, "rename_to": name.lower(), "silver_type": "text"} for name in ("Name", "Age")]
    source_map = SourceMap.from_plain({"columns": columns, "derived_columns": [entry]})
    assert rules.derived_rule(source_map.derived_columns[0]).inputs == ["Name", "Age"]
    assert [one.code for one in resolve(source_map, ["Name", "Age"])[1]] == ["unsupported_rule"]
    assert "Zelda" not in json.dumps(concealed([source_map], ["Name"])[0].to_plain())


def test_pages_word_a_rule_as_the_signed_file_does():
    flag = rules.derived_rule(DerivedColumn(name="sold", when=[when("Qty", "one_of", values=["0"], negate=True)]))
    assert flag.describe() == "true when Qty is none of “0”"
    assert flag.describe(rules.Style(masked=["Qty"])) == "true when Qty is none of (hidden)"
