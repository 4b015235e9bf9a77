from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine import duck, values
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.readers.files import FileSource
from seshat_engine.readers.inputs import ReadOptions
from seshat_engine.snapshot import temporary_snapshot
from tests.examples import examples
from tests.seshat_engine.profile.tables import column_of
from tests.seshat_engine.readers.reading import file_of, parquet_of

MOMENTS = [
    datetime.fromisoformat(text) for text in ("2024-03-25T14:05:09", "2024-05-04T09:30:00", "2024-12-01T00:00:07")
]


@pytest.mark.parametrize(
    ("written", "total"),
    [
        (["1234.50", "-7.25"], "1227.25"),
        (["1,234.50", "-7.25"], "1227.25"),
        (["1.234,50", "-7,25"], "1227.25"),
        (["1.234.567", "1.000"], "1235567"),
        (["1 234,50", "1\u202f000,5", "2\u00a0000"], "4235"),
        (["1'234.50", "1’000"], "2234.5"),
        (["12,34,567.50", "1,000"], "1235567.5"),
        (["$1,234.50", "($7.25)", "$ -", "-$1"], "1226.25"),
        (["1.234,50 €", "-7,25 €"], "1227.25"),
        (["EUR 12.50", "EUR -2"], "10.5"),
        (["R$ 12,50", "R$ 2"], "14.5"),
        (["12.50", "(2.25)", "1.25-", "\u22121"], "8"),
        (["12.5%", "7%"], "19.5"),
        (["1.5E+3", "2e-02", "+.5", "3."], "1503.52"),
        (["1.5" + "0" * 45, "2"], "3.5"),
        (["2.5", "NaN", "Infinity", "n/a", "#DIV/0!"], "2.5"),
    ],
)
def test_numbers_are_read_however_people_spell_them_and_the_grammar_agrees(written, total):
    column = column_of("amount", written)
    assert (column.sum, column.ambiguous) == (Decimal(total), False)
    number = values.number_sql("value", column.number_format or values.PLAIN_NUMBER)
    with duck.connect() as database:
        query = f"SELECT sum(({number})::{column.proposed_type}), count({number}) FROM unnest(?) AS cells(value)"
        cast = database.execute(query, [written]).fetchone()
    assert cast == (Decimal(total), len(written) - sum(column.placeholders.values()))


@pytest.mark.parametrize(
    ("date_format", "kind"),
    [
        *((one, "date") for one in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y/%m/%d", "%Y%m%d", "%d-%b-%y")),
        *((one, "date") for one in ("%B %d, %Y", "%d %b %Y", "%A, %B %d, %Y", "%Y年%m月%d日", "%d%b%Y")),
        *((one, "timestamp") for one in ("%d-%b-%y %I.%M.%S %p", "%m/%d/%Y %I:%M\u202f%p", "%Y-%m-%d %H:%M:%S.%f0")),
        *((one, "timestamp") for one in ("%Y-%m-%dT%H:%M:%S", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M:%S.%f")),
        ("%Y-%m-%dT%H:%M:%SZ", "timestamptz"),
        ("%H:%M", "time"),
        ("%I:%M:%S %p", "time"),
    ],
)
def test_a_date_format_is_found_from_the_values(date_format, kind):
    column = column_of("sale_date", [moment.strftime(date_format) for moment in MOMENTS])
    assert (column.proposed_type, column.date_format, column.ambiguous) == (kind, date_format, False)
    assert column.values.minimum.startswith("00:00" if kind == "time" else "2024-03-25")


@pytest.mark.parametrize(
    ("written", "date_format"),
    [
        (["5. März 2024", "24. Dezember 2024"], "%d. %B %Y"),
        (["05-Mär-24", "24-DEZ-24", "25-Mai-24"], "%d-%b-%y"),
        (["24 déc. 2024", "5 mars 2024", "1 juill. 2024", "2 août 2024"], "%d %b %Y"),
        (["5 de marzo de 2024", "1 de septiembre de 2024", "24 de diciembre de 2024"], "%d de %B de %Y"),
        (["Mar 5, 2024", "Sept 1, 2024", "Dec 24, 2024"], "%b %d, %Y"),
    ],
)
def test_month_names_are_read_in_several_languages(written, date_format):
    column = column_of("x", written)
    assert (column.date_format, column.values.minimum, column.values.maximum) == (
        date_format,
        "2024-03-05",
        "2024-12-24",
    )


def test_eight_digits_under_a_silent_name_are_dates_only_if_many_days_fit():
    days = [f"2024{month:02}{day:02}" for month in (1, 2) for day in range(1, 29)]
    assert column_of("BUDAT", days).date_format == "%Y%m%d"
    assert column_of("BELNR", range(20240101, 20240160)).date_format is None


@pytest.mark.parametrize(
    ("name", "written", "role"),
    [
        ("Cost Center", ["1000", "3100"], "identifier"),
        ("Lineitem sku", ["1000", "3100"], "identifier"),
        ("Lineitem name", ["Mug", "Cup"], "label"),
        ("Store", ["North", "South"], "label"),
        ("Price Band", ["0-10", "10-20"], "label"),
        ("Time zone", ["UTC+1", "UTC+2"], "label"),
        ("Tax Class", ["1", "2"], "other"),
        ("Sales by Region", ["10.5", "2"], "money"),
        ("N° client", ["1000", "3100"], "identifier"),
        ("Name", ["#1001", "#1002"], "identifier"),
        ("Total Orders", ["1", "8"], "quantity"),
        ("Shipping", ["4.90", "0"], "money"),
        ("Verkaufspreis", ["1,99", "2,49"], "rate"),
    ],
)
def test_the_last_word_of_a_name_says_what_the_column_is(name, written, role):
    column = column_of(name, written)
    assert (column.role, column.type_note, column.sum is None) == (role, "", role in ("identifier", "label"))


def test_times_with_different_offsets_are_compared_in_utc():
    column = column_of("at", ["2024-03-01 23:00:00-05", "2024-03-02 01:00:00.25+02"])
    assert (column.proposed_type, column.values.maximum) == ("timestamptz", "2024-03-02T04:00:00")


@pytest.mark.parametrize(
    ("written", "proposed"),
    [
        (["0042", "42"], "text"),
        (["0", "1"], "integer"),
        (["10.0", "3.0"], "integer"),
        (["0.5", "10"], "numeric(12,1)"),
        (["99999999", "1"], "bigint"),
        (["1" * 39, "1"], "text"),
        (["1e+999", "1"], "text"),
        (["12E3", "14E2"], "text"),
        (["1_000", "0x1F"], "text"),
        (["4000000002093", "4000000001003"], "text"),
        (["TRUE", "false", "n/a"], "boolean"),
        (["Yes", "no"], "boolean"),
        (["F", "F"], "text"),
        (["2024-03-01 00:00:00", "2024-03-02 00:00:00"], "date"),
        (["2024-03-01", "2024-03-02 10:00", "2024-03-02T10:00:01"], "timestamp"),
        (["0001-01-01 00:00:00.5", "9999-12-31 23:59:59.999999"], "timestamp"),
        (["N/A", "-"], "text"),
    ],
)
def test_the_proposed_type_loses_nothing(written, proposed):
    assert column_of("x", written).proposed_type == proposed


@pytest.mark.parametrize(
    "name", ["CustomerID", "zip", "Postal Code", "EAN", "Artikelnummer", "رقم الفاتورة", "Order #"]
)
def test_codes_stay_text(name):
    assert column_of(name, ["1204", "3310"]).proposed_type == "text"


@pytest.mark.parametrize("name", ["line_no", "MonthNumber", "number of items", "num_guests", "paid", "order_total"])
def test_numbers_with_code_like_names_are_numbers(name):
    assert column_of(name, ["12", "3"]).sum == 15


@pytest.mark.parametrize(
    "written", [["1.250", "2.500"], ["1,250", "2"], ["03/04/2024", "05/06/2024"], ["24-01-15", "24-02-03"]]
)
def test_two_readings_are_a_question_and_never_a_guess(written):
    column = column_of("x", written)
    assert (column.ambiguous, len(column.readings)) == (True, 2)
    assert (column.sum, column.date_format, column.number_format, column.values.minimum) == (None, None, None, None)


@pytest.mark.parametrize(("more", "total"), [([], Decimal("3.75")), (["amount,note\n1.500,1.500\n"], None)])
def test_parquet_numbers_are_no_question_unless_a_text_file_joins_them(more, total):
    parquet = parquet_of(pa.table({"amount": [Decimal("1.250"), Decimal("2.500")], "note": ["1.250", "2.500"]}))
    with temporary_snapshot(FileSource([(file_of(one), ReadOptions()) for one in (parquet, *more)])) as snapshot:
        amount, note = profile_snapshot(snapshot).columns
    assert (amount.sum, amount.ambiguous, note.ambiguous) == (total, total is None, True)


def test_readings_that_agree_are_no_question():
    assert not column_of("x", ["03/03/2024", "05/05/2024"]).ambiguous


def test_one_late_value_settles_the_reading():
    assert column_of("x", ["01/02/2024"] * 5000 + ["13/02/2024"]).date_format == "%d/%m/%Y"
    assert column_of("x", ["1.250"] * 5000 + ["1.250,5"]).sum == 1250 * 5000 + Decimal("1250.5")


def test_one_impossible_date_keeps_the_column_text_and_is_counted():
    column = column_of("sold", ["2023-02-27"] * 20 + ["2023-02-30"])
    assert (column.proposed_type, column.near_type.proposed_type, column.misfit_rows) == ("text", "date", 1)


@pytest.mark.parametrize(
    ("name", "written", "cause"),
    [
        ("amount", ["1.5", "2,5"], "mix spellings"),
        ("discount", ["5%", "0.1"], "percentages with fractions"),
        ("price", ["00012.50", "00130.00"], "start with zeros"),
        ("EAN", ["4.00638E+12", "96385074"], "rounded long codes"),
        ("Item", ["4,00638E+12", "5,01234E+12"], "rounded long codes"),
        ("sale_date", ["2024-01-13", "13/01/2024"], "mix spellings"),
    ],
)
def test_what_cannot_be_read_stays_text_and_says_why(name, written, cause):
    column = column_of(name, written)
    assert (column.proposed_type, column.sum) == ("text", None)
    assert cause in column.type_note


PIECES = [
    "0",
    "1",
    "12",
    "2024",
    "999",
    "-",
    "/",
    ".",
    ",",
    ":",
    " ",
    "T",
    "Z",
    "+02",
    "e+30",
    "$",
    "%",
    "(",
    ")",
    "May",
]


@examples(few=12, many=120)
@given(
    st.sampled_from(["x", "amount", "sale_date", "phone"]),
    st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.text(max_size=4), min_size=1, max_size=3),
)
def test_whatever_is_proposed_casts_every_value(name, written):
    column = column_of(name, written)
    if column.proposed_type in ("text", "boolean") or column.ambiguous:
        assert column.sum is None
        return
    if column.sum is None:
        cast = values.datetime_sql("value", column.proposed_type, column.date_format)
    else:
        cast = f"({values.number_sql('value', column.number_format or values.PLAIN_NUMBER)})::{column.proposed_type}"
    real = [value for value in map(values.clean, written) if value and value not in column.placeholders]
    with duck.connect() as database:
        assert database.execute(f"SELECT count({cast}) FROM unnest(?) AS cells(value)", [real]).fetchone() == (
            len(real),
        )


def test_currency_codes_with_no_amounts_are_labels():
    column = column_of("currency", ["EUR", "GBP", "JPY"] * 5)
    assert (column.role, column.ambiguous) == ("label", False)
