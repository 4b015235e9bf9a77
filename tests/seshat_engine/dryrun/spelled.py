"""Random texts for each spelling that a column's keys can name. Many do not fit."""

import pytest
from hypothesis import strategies as st

from tests.seshat_engine.dryrun.strategies import EUROS


def _joined(*parts):
    return st.tuples(*(st.sampled_from(one) if isinstance(one, list) else one for one in parts)).map("".join)


def _digits(low, high, width=1):
    return st.integers(low, high).map(lambda number: f"{number:0{width}}")


_DECIMALS = st.text("0459", min_size=1, max_size=11)
_SERIALS = _joined(
    _digits(0, 62) | _digits(45_380, 45_600) | _digits(2_958_460, 2_958_470),
    st.just("") | _joined([".", ","], _DECIMALS),
)
_EPOCHS = _joined(["", "-"], _digits(0, 2 * 10**9) | _digits(0, 10**15), st.just("") | _joined(["."], _DECIMALS))
_DAYS = _joined(["2024-"], ["03-31", "10-27", "02-29", "02-30", "07-04"])
_TIMES = _joined(_DAYS, [" "], _digits(0, 4, 2), [":30:59"])
_ZONES = ["UTC", "Z", "PST", "PDT", "CEST", "NST", "IST", "CST", "XYZ", "Europe/Berlin", "Asia/Kathmandu", "Mars/Base"]
_AMOUNTS = _joined(
    ["", "", "-", "€", "USD ", "US$", "CR ", "Dr."],
    ["0", "7", "12", "1.200", "007"],
    st.sampled_from(["", ",-", ",--", ",–", ",---", ",-5"]) | _joined([","], _DECIMALS),
    ["", "", " CR", "dr", " S", " H", " €", " $", " X"],
)
_NUMBERS = _joined(["", "-"], _digits(0, 1000), ["."], _DECIMALS, ["", "", "e-2"])

_SPELLINGS = {
    **{
        f"{count} as {kind}": ({"silver_type": kind, "date_format": count, "time_zone": "Europe/Berlin"}, texts)
        for count, texts in (("excel_serial", _SERIALS), ("epoch_seconds", _EPOCHS), ("epoch_milliseconds", _EPOCHS))
        for kind in ("date", "timestamp", "timestamptz")
    },
    "long fractions, among dates": (
        {"silver_type": "timestamp", "date_format": "%Y-%m-%d %H:%M:%S.%N or %Y-%m-%d"},
        _DAYS | _TIMES | _joined(_TIMES, ["."], _DECIMALS),
    ),
    **{
        f"zone names in {zone}": (
            {
                "silver_type": "timestamptz",
                "date_format": "%Y-%m-%d %H:%M:%S %Z or %Y-%m-%d %H:%M:%S %Q",
                "time_zone": zone,
            },
            _joined(_TIMES, [" "], _ZONES),
        )
        for zone in ("Asia/Kolkata", "America/Chicago")
    },
    "padding": (
        {"silver_type": "date", "date_format": "%_d/%_m/%Y"},
        _joined(["", " "], _digits(0, 32), ["/", "/ ", "/  "], _digits(0, 13), ["/2024"]),
    ),
    "months": ({"silver_type": "date", "date_format": "%b-%y"}, _joined(["Mar-", "DEC-", "Xyz-"], _digits(0, 99, 2))),
    **{
        f"years from {first}": (
            {"silver_type": "date", "date_format": f"%d-%m-%{first}y"},
            _joined(["28-02-", "29-02-"], _digits(0, 99, 2)),
        )
        for first in (1900, 1930)
    },
    **{
        f"rounding to {kind}": ({"silver_type": kind, "round": True}, _NUMBERS) for kind in ("numeric(5,2)", "smallint")
    },
    **{
        f"{side} is negative": (
            {
                "silver_type": "numeric(9,2)",
                "round": side == "CR",
                "number_format": EUROS
                | {"dash_for_cents": True, "negative": side, "other_symbols": ["$", "USD", "US$"]},
            },
            _AMOUNTS,
        )
        for side in ("CR", "DR")
    },
    "text": ({"silver_type": "text"}, st.text("07-=@'\" a", max_size=5)),
}
each_spelling = pytest.mark.parametrize(("rules", "texts"), _SPELLINGS.values(), ids=list(_SPELLINGS))


@st.composite
def disguised(draw, texts):
    """Sometimes in another script's digits, or wrapped as for a spreadsheet."""
    zero = draw(st.sampled_from("0000٠۰०๐０"))
    marks = draw(st.sampled_from([".,", ".,", "٫٬", "．，"]))
    text = draw(texts).translate(str.maketrans("0123456789.,", "".join(chr(ord(zero) + n) for n in range(10)) + marks))
    return draw(st.sampled_from(["{}", "{}", "{}", '="{}"', "'{}", "\u200f {}"])).format(text)


def columns_of(texts):
    return st.lists(disguised(texts), min_size=25, max_size=40)
