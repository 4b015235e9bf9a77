"""Random dirty tables, and random maps of them in which every rule can run. The data may still block a map."""

from hypothesis import strategies as st

from tests.seshat_engine.dryrun.maps import CALENDAR, drop, keep, measure, plain_map, term, when

BLANKS = [None, "", " ", "\t\u00a0"]
WORDS = [
    "Tea",
    "tea",
    " Tea\u00a0",
    "Café",
    "CafÃ©",
    "voilÃ\u00a0",
    "شاي",
    "O'Neil",
    "N/A",
    "UNKNOWN",
    "C100",
    "7",
    '="Tea"',
    "٧",
]
NUMBERS = ["0", "1", "2", "3", "-3", "+4", " 12 ", "2.50", "10.0", ".5", "-0.125", "007", "1e+2", "25E-1", "40000"]
NUMBERS += ["123456789012345678901.25", "9223372036854775807", "1_000", "NaN", "N/A", "'-3", "٢٫٥"]
AMOUNTS = ["1.234,50", "€ 12,00", "(3,25)", "-", "7", "0,005", "1.5", "12.34.5", "N/A", "12,-", "7 CR", "$ 2"]
MOMENTS = ["2024-03-01", "2024-02-29", "2023-02-29", "01/03/2024", "25/04/2024", "2024-03-01 23:30", "today", "N/A"]
MOMENTS += ["2024-10-27T02:30:00", "2024-03-31 02:30", "2024-03-01T23:30:00+02:00", "2024-03-01T21:30:00Z", "45352.75"]
POOLS = {
    "id": ["a", "a ", "b", "c", "d", "e", "f", "A"],
    "item": WORDS,
    "label": WORDS,
    "qty": NUMBERS,
    "price": NUMBERS,
    "total": AMOUNTS,
    "day": MOMENTS,
    "paid": ["true", "FALSE", "Y", "n", "1"],
}
HEADER = list(POOLS)
EUROS = {"decimal": ",", "thousands": ".", "symbol": "€"}

_NUMERIC = ["qty", "price", "total"]
_TYPES = st.sampled_from(["smallint", "integer", "bigint", "numeric(5,2)", "numeric(18,3)", "numeric(38,10)"])
_CONSTANTS = {"id": ["b"], "item": ["Tea", "Café"], "day": ["2024-03-01"], "paid": ["true", "false"]}
_CONSTANTS |= {name: ["0", "2", "2.5", "-0.1251"] for name in _NUMERIC}


@st.composite
def tables(draw):
    row = st.tuples(*(st.sampled_from(pool * 2 + BLANKS) for pool in POOLS.values()))
    rows = draw(st.lists(row, max_size=3) | st.lists(row, min_size=12, max_size=24))
    return rows + (draw(st.lists(st.sampled_from(rows), max_size=3)) if rows else [])


def _some(**options):
    return st.fixed_dictionaries({}, optional=options)


def _remaps(olds, news):
    table = st.dictionaries(st.sampled_from(olds), st.sampled_from(news), min_size=1, max_size=3)
    return table.map(lambda pairs: [{"from": old, "to": new} for old, new in pairs.items()])


def _terms():
    leaves = st.sampled_from([{"column": name} for name in _NUMERIC] + [{"value": "0.14"}, {"value": "-3"}])

    def over(operands):
        operators = st.sampled_from(["add", "subtract", "multiply", "divide"])
        return st.builds(
            lambda operator, some: term(operator, *some), operators, st.lists(operands, min_size=2, max_size=3)
        )

    return over(leaves | over(leaves))


def _conditions():
    def on(name):
        tests = [
            st.just(when(name, "blank")),
            st.lists(st.sampled_from(POOLS[name]), min_size=1, max_size=3).map(
                lambda v: when(name, "one_of", values=v)
            ),
            st.sampled_from(["C", "Caf", "2", "-"]).map(lambda value: when(name, "starts_with", value=value)),
        ]
        if name in _CONSTANTS:
            comparisons = st.sampled_from(["equals", "less_than", "greater_than"])
            tests += [st.builds(when, st.just(name), comparisons, value=st.sampled_from(_CONSTANTS[name]))]
        return st.builds(dict.__or__, st.one_of(tests), st.sampled_from([{}, {}, {"negate": True}]))

    return st.lists(st.one_of([on(name) for name in HEADER]), min_size=1, max_size=2)


_TOKENS = st.just(["N/A"])
_RESPELLING = {"plain_digits": st.just(True), "unwrap_text": st.just(True)}
_EUROS = st.sampled_from([EUROS, EUROS | {"dash_for_cents": True, "negative": "CR", "other_symbols": ["$"]}])
_TEXT_RULES = _some(
    repair_encoding=st.booleans(),
    **_RESPELLING,
    null_tokens=st.sampled_from([["N/A"], ["N/A", "UNKNOWN"]]),
    value_map=_remaps(["tea", "Café", "7"], ["Tea", "Coffee", ""]),
    letter_case=st.sampled_from(["upper", "lower"]),
    missing_policy=st.sampled_from(["sentinel:'UNKNOWN'", "fill:'Tea'", "sentinel:'O''Neil'"]),
)
_NUMBER_RULES = _some(
    null_tokens=_TOKENS,
    value_map=_remaps(["NaN", "1_000"], ["1000", ""]),
    missing_policy=st.sampled_from(["fill:'0'", "fill:'2'"]),
    fill_from=_terms(),
    round=st.just(True),
    **_RESPELLING,
)
_DAY_RULES = st.sampled_from(
    [
        {"silver_type": "date"},
        {"silver_type": "date", "date_format": "%d/%m/%Y", "null_tokens": ["N/A"]},
        {"silver_type": "timestamp", "missing_policy": "fill:'2024-01-01'"},
        {"silver_type": "timestamp", "date_format": "%Y-%m-%d %H:%M or %Y-%m-%d"},
        {"silver_type": "date", "date_format": "excel_serial"},
        {"silver_type": "timestamptz"},
        {"silver_type": "timestamptz", "time_zone": "Europe/Berlin"},
    ]
)
_FILTERS = st.lists(_conditions() | st.just({"drop_duplicates": True}), max_size=3)
_FLAG = st.fixed_dictionaries({"when": _conditions()})
_ROLLUP = st.fixed_dictionaries(
    {"value_map": _remaps(["Tea", "TEA", "Café", "UNKNOWN"], ["Hot", "Cold", ""])},
    optional={"unmapped_default": st.just("UNMAPPED"), "derived_from": st.just("label")},
)
_FORMULA = st.fixed_dictionaries({"formula": _terms(), "type": _TYPES})


@st.composite
def plain_maps(draw):
    label = keep("label", placement="dim:dim_item.label", **draw(_TEXT_RULES))
    columns = [
        keep("id", **draw(_some(letter_case=st.just("lower")))),
        keep("item", placement="dim:dim_item.item", **draw(_TEXT_RULES)),
        draw(st.sampled_from([label, label, drop("label")])),
        measure("qty", draw(_TYPES), **draw(_NUMBER_RULES)),
        keep("price", draw(_TYPES), **draw(_NUMBER_RULES)),
        measure("total", draw(_TYPES), number_format=draw(_EUROS), **draw(_NUMBER_RULES)),
        keep("day", placement=CALENDAR) | draw(_DAY_RULES),
        keep("paid", "boolean", **draw(_some(true_values=st.just(["y", "1"]), false_values=st.just(["N"])))),
    ]
    derived = [
        {"name": "flag", "type": "boolean", "derived_from": "id", **draw(_FLAG)},
        {"name": "segment", "type": "text", "derived_from": "item", **draw(_ROLLUP)},
        {"name": "margin", "derived_from": "qty", **draw(_FORMULA)},
        {"name": "fct_sales_sk", "type": "bigint", "derived_from": "id", "generate": "surrogate"},
        {"name": "occurrence", "type": "integer", "derived_from": "id", "generate": "occurrence"},
    ]
    dimension = draw(_some(fan_out=st.sampled_from(["latest", "commonest"])))
    if label in columns and draw(st.integers(0, 4)) == 4:
        dimension["natural_key"] = ["item", "label"]
    key = draw(st.sampled_from([["id"], ["id", "qty"], ["day", "item"], ["id", "occurrence"]]))
    filters = draw(_FILTERS)
    return plain_map(
        columns, key=key, filters=filters, derived=derived, derived_measures=["margin"], dimension=dimension
    )
