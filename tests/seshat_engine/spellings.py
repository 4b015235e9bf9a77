"""Columns as people's systems write them: the name, the texts, and the type and values that they stand for."""

from datetime import UTC

from seshat_engine.maps.chain import recommend_map
from seshat_engine.maps.questions import raise_questions
from seshat_engine.profile.measure import profile_snapshot
from tests.seshat_engine.dryrun.maps import keep, plain_map
from tests.seshat_engine.profile.tables import snapshot_with
from tests.seshat_engine.sql.building import approved_on

MARCH = ["2024-03-14", "2024-04-21"]
MONTHS = ["2024-03-01", "2024-11-01"]
INSTANTS = ["2024-03-14 10:05:09+00:00", "2024-07-01 22:00:00+00:00"]
CENTS = "numeric(12,2)"

CERTAIN = [
    *((name, ["45365", "45403"], "date", MARCH) for name in ("Sale Date", "Belegdatum", "Day", "تاريخ", "注文日付")),
    ("Fecha", ["45365,5", "45403"], "timestamp", ["2024-03-14 12:00:00", "2024-04-21 00:00:00"]),
    ("Date Time", ["45365.420243055556"], "timestamp", ["2024-03-14 10:05:09"]),
    ("DOB", ["12345", "36526"], "date", ["1933-10-18", "2000-01-01"]),
    *((name, ["1710410709", "1719871200"], "timestamptz", INSTANTS) for name in ("created", "paid_at", "Время")),
    *((name, ["1710410709000", "1719871200000"], "timestamptz", INSTANTS) for name in ("eventTime", "Zeitstempel")),
    (
        "at",
        ["2024-03-14 10:05:09.1234567", "2024-03-14 23:59:59.999999999", "2024-03-15 11:00:00.0000000"],
        "timestamp",
        ["2024-03-14 10:05:09.123456", "2024-03-14 23:59:59.999999", "2024-03-15 11:00:00"],
    ),
    ("at", ["2024-03-14T10:05:09Z", "2024-07-01T22:00:00Z"], "timestamptz", INSTANTS),
    ("at", ["2024-03-14T10:05:09.000000001Z", "2024-07-01T22:00:00Z"], "timestamptz", INSTANTS),
    ("at", ["2024-03-14T11:05:09.0000001+01:00", "2024-07-01T22:00:00.0000000Z"], "timestamptz", INSTANTS),
    ("at", ["2024-03-14 10:05:09 UTC", "2024-07-01 22:00:00 UTC"], "timestamptz", INSTANTS),
    ("at", ["Mar 14, 2024 2:05:09 AM PST", "Jul 1, 2024 3:00:00 PM PDT"], "timestamptz", INSTANTS),
    ("at", ["14.03.2024 11:05:09 MEZ", "02.07.2024 00:00:00 CEST"], "timestamptz", INSTANTS),
    ("at", ["14.03.2024 10:05:09 GMT", "02.07.2024 07:00:00 JST"], "timestamptz", INSTANTS),
    ("at", ["2024-03-14 11:05:09 Europe/Berlin", "2024-07-01 18:00:00 America/New_York"], "timestamptz", INSTANTS),
    ("at", ["Thu Mar 14 11:05:09 CET 2024", "Tue Jul  2 00:00:00 CEST 2024"], "timestamptz", INSTANTS),
    ("at", ["2024-03-14 12:05:09 GMT+02:00", "2024-07-01 17:00:00 GMT-05:00"], "timestamptz", INSTANTS),
    ("x", ["Mar  4 2024", "Apr 21 2024"], "date", ["2024-03-04", "2024-04-21"]),
    ("x", [" 4/ 3/2024", "21/11/2024"], "date", ["2024-03-04", "2024-11-21"]),
    ("x", ["Mar  4 2024  1:05PM", "Apr 21 2024 11:00AM"], "timestamp", ["2024-03-04 13:05:00", "2024-04-21 11:00:00"]),
    ("x", ["3/14/2024", "4/2/2024 1:30:00 PM"], "timestamp", ["2024-03-14 00:00:00", "2024-04-02 13:30:00"]),
    (
        "x",
        ["14.03.2024", "01.04.2024 09:30", "02.04.2024 09:30:15"],
        "timestamp",
        ["2024-03-14 00:00:00", "2024-04-01 09:30:00", "2024-04-02 09:30:15"],
    ),
    *(
        ("x", texts, "date", MONTHS)
        for texts in (
            ["2024-03", "2024-11"],
            ["Mar-24", "Nov-24"],
            ["March 2024", "November 2024"],
            ["03/2024", "11/2024"],
            ["mars 2024", "novembre 2024"],
            ["2024年3月", "2024年11月"],
        )
    ),
    ("Monat", ["03.2024", "11.2024"], "date", MONTHS),
    ("x", ["٢٠٢٤\u200f/٠٣\u200f/١٤", "۲۰۲۴/۰۴/۲۱"], "date", MARCH),
    ("x", ["２０２４年３月１４日", "2024年4月21日"], "date", MARCH),
    ("x", ['="2024-03-14"', "'2024-04-21"], "date", MARCH),
    ("Net Sales", ["10.00", "'-30.00"], CENTS, ["10.00", "-30.00"]),
    ("Amount", ['="10.50"', '=""', "2"], CENTS, ["10.50", None, "2.00"]),
    ("SKU", ['="00123"', "'00456", "789"], "text", ["00123", "00456", "789"]),
    ("City", ["'s-Hertogenbosch", "'90s Town"], "text", ["'s-Hertogenbosch", "'90s Town"]),
    ("Betrag", ["12,-", "1.200,--", "7,25", "-3,–"], CENTS, ["12.00", "1200.00", "7.25", "-3.00"]),
    ("x", ["Fr. 12.–", "Fr. 1'200.50"], CENTS, ["12.00", "1200.50"]),
    ("x", ["12,- €", "5,- €"], CENTS, ["12.00", "5.00"]),
    ("المبلغ", ["١٬٢٣٤٫٥٠", "\u061c-٣"], CENTS, ["1234.50", "-3.00"]),
    ("x", ["١٫٢٥٠", "٢٫٥٠٠"], CENTS, ["1.25", "2.50"]),
    ("qty", ["१२", "১২", "๑๒", "１２", "12"], "integer", ["12"] * 5),
    ("Address", ["١٢ شارع التحرير", "٣ شارع النيل"], "text", ["١٢ شارع التحرير", "٣ شارع النيل"]),
    ("Total", ["56250.00000000005", "-0.30000000000000004", "5.5e-17"], CENTS, ["56250.00", "-0.30", "0.00"]),
    ("Price", ["19.989999771118164", "5"], CENTS, ["19.99", "5.00"]),
    ("Price", ["1.2339999999999998", "1.5"], "numeric(12,3)", ["1.234", "1.500"]),
    ("Price", ["0.123456", "1.5"], "numeric(12,6)", ["0.123456", "1.500000"]),
    ("Shipping", ["5.00", "0.00"], CENTS, ["5.00", "0.00"]),
    ("Versand", ["5,00", "7,00"], CENTS, ["5.00", "7.00"]),
    ("Shipping", ["5", "0"], CENTS, ["5.00", "0.00"]),
    ("Vorname", ["Na", "Nan", "Nil", "NAT", "NaN", "N/A"], "text", ["Na", "Nan", "Nil", "NAT", None, None]),
    ("Jméno", ["Nan", "Petr"], "text", ["Nan", "Petr"]),
    ("Customer Fee", ["Nil", "Nan", "2"], CENTS, [None, None, "2.00"]),
]

# What the question is about, and the values that each of its options gives.
DOUBTFUL = [
    (
        "Opened",
        ["25-Mar-65", "14-Jul-88"],
        "century",
        [["2065-03-25", "1988-07-14"], ["1965-03-25", "1988-07-14"], ["2065-03-25", "2088-07-14"]],
    ),
    ("Birthday", ["13.03.22", "31.07.08"], "century", [["2022-03-13", "2008-07-31"], ["1922-03-13", "1908-07-31"]]),
    ("x", ["1,200.00 Dr", "300.50 Cr"], "sign", [["1200.00", "-300.50"], ["-1200.00", "300.50"]]),
    ("Amount", ["$5.50CR", "$7.00"], "sign", [["-5.50", "7.00"], ["5.50", "7.00"]]),
    ("Betrag", ["12,50 S", "3,- H"], "sign", [["12.50", "-3.00"], ["-12.50", "3.00"]]),
    ("x", ["€10.5", "USD 20", "US$ 1", "$2"], "currency", [["10.50", "20.00", "1.00", "2.00"]]),
    ("x", ["EUR 10"] * 9 + ["USD 20"], "currency", [["10.00"] * 9 + ["20.00"]]),
    ("x", ["€1.200,50", "$1,200.50"], "currency", []),
    (
        "at",
        ["2024-03-14 10:00 CST", "2024-07-01 10:00 CDT"],
        "zone",
        [
            ["2024-03-14 16:00:00+00:00", "2024-07-01 15:00:00+00:00"],
            ["2024-03-14 02:00:00+00:00", "2024-07-01 15:00:00+00:00"],
        ],
    ),
]


def recommended(folder, name, texts):
    """A table with that column, its profile and its recommended map. A personal column is kept all the same."""
    snapshot = snapshot_with(folder, {"order_id": [f"A{n:02}" for n in range(len(texts))], name: texts})
    profile = profile_snapshot(snapshot)
    profile = profile.with_columns([one.model_copy(update={"pii": "none"}) for one in profile.columns])
    return snapshot, profile, recommend_map(profile, "sales")


def format_questions(profile, source_map):
    return [one for one in raise_questions(profile, source_map, sensitive=()) if one.kind == "format"]


def every_spelling(folder):
    """One approved table with each column as recommended or as answered, and the values of each silver column."""
    read = [(recommended(folder, name, texts)[2].column(name), texts, values) for name, texts, _, values in CERTAIN]
    for name, texts, _, answers in DOUBTFUL:
        _, profile, source_map = recommended(folder, name, texts)
        options = zip(format_questions(profile, source_map)[0].options, answers, strict=True)
        read += [(option.apply(source_map).column(name), texts, values) for option, values in options]
    size = max(len(texts) for _, texts, _ in read)
    entries, cells, expected = [keep("id")], {"id": range(size)}, {}
    for number, (column, texts, values) in enumerate(read):
        name, blanks = f"c{number}", [None] * (size - len(texts))
        entries.append(column.to_plain() | keep(name, column.silver_type))
        cells[name], expected[name] = texts + blanks, values + blanks
    return approved_on(snapshot_with(folder, cells), plain_map(entries)), expected


def in_warehouse(database, names):
    return {
        name: [as_text(one) for (one,) in database.sql(f"SELECT {name} FROM silver.sales ORDER BY id")]
        for name in names
    }


def as_text(value):
    return value if value is None else str(value.astimezone(UTC) if getattr(value, "tzinfo", None) else value)
