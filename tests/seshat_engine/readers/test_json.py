import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.errors import InputError
from seshat_engine.progress import SILENT
from seshat_engine.readers.files import FileSource, preview
from seshat_engine.readers.inputs import ReadOptions
from seshat_engine.readers.json_values import JsonCursor, as_json
from tests.examples import examples
from tests.seshat_engine.readers.reading import file_of, read, refusal, remarks, source_of, table_of

RECORDS = [{"sku": "é", "qty": 1}, {"qty": 2, "sku": "B"}]
SALES = [["sku", "qty"], ["é", "1"], ["B", "2"]]
LINES = "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)
SPELLINGS = {
    "lines": LINES,
    "lines from Windows": "\ufeff" + LINES.replace("\n", "\r\n\r\n") + "\r\n",
    "lines with commas": LINES.replace("\n", ",\n"),
    "a comment first": "// Exported on Monday\n" + LINES,
    "copied from a chat": f"```json\n{json.dumps(RECORDS)}\n```",
    "UTF-16": LINES.encode("utf-16"),
    "indented records": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "array": json.dumps(RECORDS),
    "indented array": "\n" + json.dumps(RECORDS, indent=4),
    "an array for each page": "\n".join(json.dumps([record]) for record in RECORDS),
    "wrapped": json.dumps({"count": 2, "fields": ["sku", "qty"], "data": RECORDS, "next": None}),
    "wrapped twice": json.dumps({"d": {"results": RECORDS}}),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_spelling_gives_the_same_table(name):
    assert read(SPELLINGS[name]) == SALES
    assert read(SPELLINGS[name], **preview(file_of(SPELLINGS[name]), ReadOptions()).options.model_dump()) == SALES


def test_values_land_as_they_were_written():
    numbers = ["10.50", "12345678901234567890.123456789", "0.00000010", "-0", "1e+3", "NaN", "true"]
    others = {'"007"': "007", '""': "", "null": None, '"a\\u0000\\ud83d"': "a", '"\\ud83c\\udf75"': "🍵"}
    cells = {text: text for text in numbers} | others
    assert read("".join(f'{{"v": {text}}}\n' for text in cells))[1:] == [[text] for text in cells.values()]


def test_only_a_number_has_its_exponent_signed():
    assert read('{"net": 1.0E7, "sku": "12E3"}')[1] == ["1.0E+7", "12E3"]


def test_nested_values_land_as_json():
    content = '[{"totals": {"net": 10.50, "tax": NaN, "tags": ["\\u00e9", "1", null, false]}, "lines": []}]'
    assert read(content)[1] == ['{"net": 10.50, "tax": null, "tags": ["é", "1", null, false]}', "[]"]


def test_a_column_of_json_numbers_is_known_to_have_decimal_points():
    source = source_of('{"a": 1.125, "b": "1.125", "c": 1}\n{"a": null, "b": "2.250", "c": "x"}')
    table_of(source)
    assert (source.info.kind, source.info.number_columns) == ("json", ["a"])


def test_a_key_may_first_appear_in_the_last_record():
    content = '{"sku": "A"}\n' * 30_000 + '{"note": "late"}'
    rows = read(content)
    assert (len(rows), rows[0], rows[1], rows[-1]) == (30_002, ["sku", "note"], ["A", None], [None, "late"])
    assert "not previewed" in preview(file_of(content), ReadOptions()).notices[0]
    assert remarks(content) == ""


def test_the_longest_list_is_read_unless_one_is_named():
    content = json.dumps({"errors": [{"code": 7}], "shop": {"sales": RECORDS}})
    seen = preview(file_of(content), ReadOptions())
    assert (seen.options.sheet, seen.sheets) == ("shop.sales", ["errors", "shop.sales"])
    assert 'and not "errors"' in seen.warnings[0]
    assert read(content, sheet="errors") == [["code"], ["7"]]
    with pytest.raises(InputError, match=r"Choose one of: errors, shop\.sales"):
        read(content, sheet="returns")


@pytest.mark.parametrize("keys", [["ann@example.com", "bo@example.com"], ["Ann", "Bo Ray"], ["ann", "bo", "cy"]])
@pytest.mark.parametrize(("inside", "sheet"), [({"orders": RECORDS}, "by.*.orders"), (RECORDS, "by.*")])
def test_lists_that_are_keyed_by_values_are_one_table_and_no_key_is_stored(keys, inside, sheet):
    content = json.dumps({"by": dict.fromkeys(keys, inside)})
    seen = preview(file_of(content), ReadOptions())
    assert (seen.options.sheet, seen.sheets) == (sheet, [sheet])
    table = [["list_key", *SALES[0]], *([key, *row] for key in keys for row in SALES[1:])]
    assert read(content) == read(content, **seen.options.model_dump()) == table
    assert f"Joined {len(keys)} lists" in remarks(content)
    assert keys[0] not in remarks(content) + refusal(source_of(content, sheet="returns")).splitlines()[-1]


def test_a_key_that_looks_like_a_value_is_never_named():
    content = json.dumps({"ann@example.com": {"orders": RECORDS}, "Ann Lee": {"orders": [{"code": 7}]}})
    assert preview(file_of(content), ReadOptions()).sheets == ["*.orders", "*.orders_2"]
    assert (read(content), read(content, sheet="*.orders_2")) == (SALES, [["code"], ["7"]])
    assert "ann" not in remarks(content).lower()


def test_named_lists_that_are_alike_can_be_read_apart():
    lists = {"sales": RECORDS, "returns": RECORDS[:1]}
    assert read(json.dumps(lists)) == read(json.dumps(lists | {"voids": RECORDS}), sheet="sales") == SALES
    tables = {name: [{"id": 1, "name": "A", name.lower(): 2}] for name in ("Shops", "Items", "Staff")}
    assert preview(file_of(json.dumps(tables)), ReadOptions()).sheets == list(tables)


def test_a_record_with_a_list_in_it_is_not_taken_for_a_wrapper():
    order, row = '{"id": 1, "lines": [{"sku": "A"}]}\n', ["1", '[{"sku": "A"}]']
    assert read(order * 2)[1:] == [row, row]
    assert table_of(FileSource([(file_of(order, "orders.jsonl"), ReadOptions())]))[1:] == [row]


def test_a_lone_object_is_one_row_with_a_warning():
    assert "a single row" in remarks('{"sku": {"0": "A", "1": "B"}}')


def test_an_array_on_one_line_may_be_longer_than_any_record(monkeypatch):
    monkeypatch.setenv("SESHAT_WEB_MAX_CELL_BYTES", "1000")
    records = [{"note": "x" * 900}] * 3000
    assert len(read(json.dumps(records))) == len(read(json.dumps({"data": records}))) == 3001
    for size in (1001, 3_000_000):
        with pytest.raises(InputError, match="SESHAT_WEB_MAX_CELL_BYTES"):
            read(json.dumps([{"note": "x" * size}]))


def test_json_folds_with_other_files():
    files = [(file_of(content), ReadOptions()) for content in (LINES, "qty,sku\n3,C\n")]
    assert [batch.num_rows for batch in FileSource(files).batches(SILENT)] == [3]


@pytest.mark.parametrize("header", ["[Date],[Net]", "{id},{qty}", "[1],[b]", "<DATE>,<OPEN>", "<b>,<i>"])
def test_a_header_in_brackets_is_still_csv(header):
    assert read(f"{header}\nA,1\n") == [header.split(","), ["A", "1"]]


REFUSED = {
    "not valid JSON at line 3": '{"a": 1}\n{"a": 2}\n{"a": wombat}\n{"a": 4}',
    "not valid JSON at line 2, or is cut short": '[{"a": 1},\n{"a": "wombat',
    "line 1, or is cut short": '{"data": [{"a": "wombat"}',
    "line 2 of sample.csv is not an object": '{"a": 1}\n"wombat"',
    "line 1 of sample.csv is not an object": '[["name"], ["wombat"]]',
    "e-mail addresses, as its keys": '{"wombat@example.com": 4, "count": 1}',
    "would become column names": '{"wombat-17": {"qty": 1}, "wombat-18": {"qty": 2}}',
    "no record with a key": "[]",
    "nested too deeply": '[{"a": ' + "[" * 50_000,
    "SESHAT_WEB_MAX_COLUMNS": "".join(f'{{"k{number}": 1}}' for number in range(2001)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause_and_no_value(cause):
    said = refusal(source_of(REFUSED[cause]))
    assert cause in said
    assert "wombat" not in said


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)


@examples(few=50, many=500)
@given(st.lists(VALUES, max_size=5), st.integers(1, 40), st.booleans(), st.sampled_from([None, 1]))
def test_where_chunks_end_changes_nothing(values, size, is_ascii, indent):
    content = json.dumps(values, ensure_ascii=is_ascii, indent=indent).encode()
    cursor = JsonCursor("a.json", (content[start : start + size] for start in range(0, len(content), size)))
    assert list(map(as_json, cursor.array_items())) == [json.dumps(one, ensure_ascii=False) for one in values]
