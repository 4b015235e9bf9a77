import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from seshat_engine.errors import InputError
from seshat_engine.maps.checks import static_blockers
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.loading import load_map
from seshat_engine.maps.schema import map_schema, schema_text

DOCS = Path(__file__).parents[3] / "docs"
EXAMPLE = re.search("```yaml\n(.*?)```", (DOCS / "map-format.md").read_text(encoding="utf-8"), re.DOTALL)[1]
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def test_bare_words_stay_as_the_author_wrote_them():
    loaded = load_map("""
        meta: {reviewed_on: 2026-02-03, code: 007, rate: 1.10, count: 12, final: true, country: NO}
        columns:
          - source_name: 2024
            pii: yes
            missing_policy: null
            null_tokens: [007, no, NULL, null, 1.10, 12:30, 0x1F, true, .nan]
            value_map: [{from: null, to: off}, {from: 1e3, to: null}]
        row_filters:
    """)
    column = loaded.columns[0]
    assert (column.source_name, column.pii, column.missing_policy, loaded.row_filters) == ("2024", True, None, [])
    assert column.null_tokens == ["007", "no", "NULL", "null", "1.10", "12:30", "0x1F", "true", ".nan"]
    assert [(line.old, line.new) for line in column.value_map] == [("null", "off"), ("1e3", "")]
    kept = {"reviewed_on": "2026-02-03", "code": "007", "rate": "1.10", "count": 12, "final": True, "country": "NO"}
    assert loaded.meta.model_extra == kept


def test_a_map_survives_being_written_as_json_or_yaml():
    plain = load_map(EXAMPLE + "note: {mood: 😀, sizes: [1, 2.5, '3', null, 1.0e-07]}").to_plain()
    assert load_map(json.dumps(plain)).to_plain() == load_map(yaml.safe_dump(plain)).to_plain() == plain


def test_anchors_and_merges_work():
    loaded = load_map("columns: [&a {source_name: a, silver_type: date}, {<<: *a, source_name: b}]")
    assert [(one.source_name, one.silver_type) for one in loaded.columns] == [("a", "date"), ("b", "date")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(BOMB, "too large", id="alias bomb"),
        pytest.param("a: " + "x" * 4_000_001, "too large", id="huge"),
        pytest.param("a: " + "[" * 50 + "]" * 50, "levels deep", id="deep"),
        pytest.param("[" * 100_000, "levels deep|depth", id="bottomless"),
        ("a: &a [*a]", "alias"),
        ('columns: []\na: "\\0"', "NUL"),
        ('{"columns": [], "a": "\\ud800"}', "surrogate"),
        ("a: !!python/name:len ''", "tag"),
        ("columns: []\ncolumns: []", "twice"),
        ("columns: []\n---\ncolumns: []", "several"),
        ("columns: [\n", "line 2"),
        ("# nothing", "empty"),
        ("- a", "not a source map"),
        ("columns: [{source_name: a, number_format: {thousand: ','}}]", "its keys are"),
    ],
)
def test_unusable_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        load_map(text)


@pytest.mark.parametrize("value", ["a\0", "\udc00", float("nan"), float("inf"), 10**30, {1: 2}, b"x", [0] * 300_001])
def test_the_api_cannot_bring_in_what_cannot_be_stored(value):
    with pytest.raises(InputError, match="map"):
        SourceMap.from_plain({"columns": [], "extra": value})


def test_the_published_schema_is_current():
    assert (DOCS / "source-map.schema.json").read_text(encoding="utf-8") == schema_text()


def test_the_manuals_example_is_sound_and_the_schema_catches_a_misspelt_test():
    assert static_blockers(load_map(EXAMPLE), ["Receipt", "Item", "Amount"]) == []
    jsonschema.validate(load_map(EXAMPLE).to_plain(), map_schema())
    with pytest.raises(jsonschema.ValidationError, match="begins_with"):
        jsonschema.validate(yaml.safe_load(EXAMPLE.replace("starts_with", "begins_with")), map_schema())
