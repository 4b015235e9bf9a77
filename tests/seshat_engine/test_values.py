import re
from datetime import date

import psycopg
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine import duck, values
from seshat_engine.errors import InputError
from seshat_engine.profile.numbers import plain_numbers
from seshat_engine.values import NumberFormat
from tests.examples import examples

SPELLINGS = [
    NumberFormat(),
    NumberFormat(thousands=",", symbol="$"),
    NumberFormat(decimal=",", thousands=".", accounting=True),
    NumberFormat(decimal=",", thousands=" ", symbol="kr."),
    NumberFormat(thousands="'"),
]
PIECES = ["1", "23", "456", "000", ".", ",", " ", "\u00a0", "'", "’", "-", "\u2212", "(", ")", "$", "kr.", "e+2", "٣"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join), min_size=30, max_size=60)


@pytest.fixture(scope="module")
def read():
    with duck.connect() as database:

        def read(expression, texts):
            rows = database.execute(f"SELECT {expression} FROM unnest(?) AS cells(value)", [texts]).fetchall()
            return [row[0] for row in rows]

        yield read


@pytest.fixture(scope="module")
def postgres(warehouse):
    with psycopg.connect(warehouse.dsn(), autocommit=True) as connection:
        yield connection


def test_cleaning_trims_what_cannot_be_seen(read):
    texts = ["\t a b\u00a0\r\n", " ", "", None]
    assert (
        read(values.cleaned_sql("value"), texts) == [values.clean(text) for text in texts] == ["a b", None, None, None]
    )


def test_what_only_one_engine_takes_for_a_number_is_none(read):
    assert set(read(values.number_sql("value"), ["1_000", "0x1F", "NaN", "12E3", "٣", "1,5", "(5)", "-", "."])) == {
        None
    }


def test_a_symbol_brings_accounting_signs(read):
    texts = ["$ (1,234.50)", "-$5", "$5-", "$ -", "$", "1,23"]
    assert read(values.number_sql("value", SPELLINGS[1]), texts) == ["-1234.50", "-5", "-5", "0", None, None]


def test_only_real_dates_in_the_stated_format_fit(read):
    texts = ["2024-02-29", "2023-02-29", "today", "infinity", "0000-01-01", "2024-2-9"]
    assert read(values.datetime_sql("value", "date"), texts) == [date(2024, 2, 29), *[None] * 5]
    assert read(values.datetime_sql("value", "date", "%d.%m.%Y"), ["9.2.2024", "9/2/2024"]) == [date(2024, 2, 9), None]
    with pytest.raises(InputError, match="may use only"):
        values.date_pattern("%K")


def test_booleans_take_any_letter_case_and_only_the_named_words(read):
    assert read(values.boolean_sql("value", ["Ja"]), ["TRUE", "jA", "False", "1", "t"]) == [
        True,
        True,
        False,
        None,
        None,
    ]


@examples(few=10, many=80)
@given(TEXTS, st.sampled_from(SPELLINGS))
def test_duckdb_arrow_and_postgresql_read_numbers_alike(read, postgres, texts, spelling):
    expected = read(values.number_sql("value", spelling), texts)
    assert plain_numbers(pa.array(texts), spelling).to_pylist() == expected

    value, parameters = "replace(value, %s, '')", [spelling.symbol or ""]
    for rewrite in values.sign_rewrites(spelling):
        value, parameters = f"regexp_replace({value}, %s, %s)", [*parameters, *rewrite]
    cells = f"SELECT {value} AS signed FROM unnest(%s::text[]) AS value"
    query = f"SELECT CASE WHEN signed ~ %s THEN translate(signed, %s, '.') END FROM ({cells}) AS cells"
    pattern, marks = f"^({values.number_pattern(spelling)})$", spelling.decimal + spelling.separators
    assert [row[0] for row in postgres.execute(query, [pattern, marks, *parameters, texts])] == expected
    assert all(re.fullmatch(r"[+-]?[0-9.]+(e\+[0-9]+)?", text) for text in expected if text)
