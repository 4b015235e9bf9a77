import pytest

from seshat_engine.maps.checks import static_blockers
from seshat_engine.maps.document import SourceMap
from tests.seshat_engine.dryrun.maps import CALENDAR, codes, drop, keep, measure, plain_map, term, when

NAMES = ["id", "item", "qty", "day", "note"]
FLAG = {"name": "is_return", "derived_from": "item", "when": [when("item", "one_of", values=["R"])]}
SURROGATE = {"name": "fct_sales_sk", "derived_from": "id"}


def blockers(changes):
    columns = [keep("id"), keep("item", placement="dim:dim_item.item"), measure("qty"), keep("day", "date", CALENDAR)]
    plain = plain_map(
        [*columns, drop("note")], filters=[[when("note", "blank")]], derived=[dict(FLAG), dict(SURROGATE)]
    )
    for path, value in changes.items():
        *parents, last = (int(part) if part.isdigit() else part for part in path.split("."))
        part = plain
        for parent in parents:
            part = part[parent]
        part[last] = value
    return static_blockers(SourceMap.from_plain(plain), NAMES)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"gold_star.fact.business_key": "fct_sales_sk"},
        {"columns.2.gold_placement": None},
        {"columns.3.gold_placement": "dropped", "gold_star.date_dimension": None},
        {
            "columns.1.pii": True,
            "columns.1.deviation_ref": "RC4",
            "defaults": {"deviations": [{"id": "RC4", "reason": "x"}]},
        },
        {
            **{f"columns.{place}.gold_placement": "dropped" for place in (0, 2, 3)},
            **{f"gold_star.{part}": None for part in ("fact", "date_dimension", "degenerate_dimensions")},
            "derived_columns": [],
        },
    ],
)
def test_a_sound_map_has_no_blocker(changes):
    assert blockers(changes) == []


@pytest.mark.parametrize(
    ("path", "value", "code", "step"),
    [
        ("meta.primary_key", [], "key_dropped", 2),
        ("columns.1.pii", True, "pii_undecided", 3),
        ("columns.1.transform", "md5", "unsupported_rule", 3),
        ("columns.3.transform", "hmac_sha256", "bad_type", 3),
        ("columns.2.silver_type", "double precision", "bad_type", 4),
        ("columns.2.silver_type", "numeric(39,2)", "bad_type", 4),
        ("columns.2.silver_type", "text", "bad_type", 4),
        ("columns.2.missing_policy", "sentinel:'0'", "sentinel_on_measure", 4),
        ("columns.2.missing_policy", "fill:'0.001'", "unsupported_rule", 4),
        ("columns.2.missing_policy", "zero", "unsupported_rule", 4),
        ("columns.3.date_format", "%d/%m", "unsupported_rule", 4),
        ("columns.3.date_format", "%Y %K", "unsupported_rule", 4),
        ("columns.3.date_format", "%Y %y", "unsupported_rule", 4),
        ("columns.1.value_map", [{"from": "a", "to": "b"}, {"from": "a ", "to": "c"}], "unsupported_rule", 4),
        ("columns.3.silver_type", "text", "bad_star", 4),
        ("columns.0.silver_only", True, "bad_star", 4),
        ("columns.0.gold_placement", "silver_only", "bad_star", 4),
        ("columns.1.gold_placement", "dim:dim_other.item", "bad_star", 4),
        ("gold_star.fact.measures", [], "bad_star", 4),
        ("gold_star.fact.additive_money_measures", ["item"], "bad_star", 4),
        ("gold_star.fact.business_key", ["day"], "bad_star", 2),
        ("gold_star.degenerate_dimensions", ["id", "note"], "bad_star", 4),
        ("gold_star.dimensions.0.surrogate_key", "date_sk", "bad_star", 4),
        ("gold_star.dimensions.0.natural_key", ["qty"], "bad_star", 4),
        ("gold_star.date_dimension.attributes", ["fiscal_year"], "bad_star", 4),
        ("row_filters.0", {"id": "F1", "reason": "Drop the test sales."}, "unsupported_rule", 5),
        ("row_filters.0.drop_when.0.ignore_case", True, "unsupported_rule", 5),
        ("row_filters.0.drop_when.0", when("note", "equals", value="x"), "unsupported_rule", 5),
        ("row_filters.0.drop_when.0", when("day", "equals", value="today"), "unsupported_rule", 5),
        ("row_filters.0.drop_when.0", when("item", "one_of", value="x"), "unsupported_rule", 5),
        ("row_filters.0.drop_when.0", when("Note", "blank"), "unknown_column", 5),
        ("derived_columns.0.name", "order", "bad_name", 6),
        ("derived_columns.0.name", "x" * 64, "bad_name", 6),
        ("derived_columns.1", {**FLAG}, "duplicate_name", 6),
        ("derived_columns.0", {"name": "band", "rule": "by size"}, "unsupported_rule", 6),
        (
            "derived_columns.0",
            {"name": "n", "type": "integer", "formula": term("add", "qty", "item")},
            "unsupported_rule",
            6,
        ),
        ("derived_columns.0.when", [when("qty", "less_than", value="0")], "returns_from_sign", 6),
    ],
)
def test_one_fault_gives_one_blocker_at_the_step_that_mends_it(path, value, code, step):
    assert [(found.code, found.step) for found in blockers({path: value})] == [(code, step)]


def test_a_surrogate_does_not_stand_in_for_the_natural_key():
    key = {"meta.primary_key": ["fct_sales_sk"], "gold_star.fact.business_key": "fct_sales_sk"}
    assert codes(blockers(key)) == ["key_dropped"]


def test_a_dropped_key_part_is_one_blocker_that_names_the_column():
    found = blockers({"columns.0": drop("id"), "gold_star.degenerate_dimensions": []})
    assert [(one.code, one.column) for one in found] == [("key_dropped", "id")]


def test_a_remap_cannot_copy_dropped_personal_data_into_silver():
    copy = {"name": "copy", "derived_from": "note", "value_map": [{"from": "a", "to": "b"}]}
    assert codes(blockers({"columns.4.pii": True, "derived_columns.0": copy})) == ["pii_undecided"]
