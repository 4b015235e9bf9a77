"""PostgreSQL casts to numbers and booleans, by the grammar in `values`. Each gives NULL for text that misfits."""

from functools import lru_cache

from seshat_engine import values
from seshat_engine.maps.rules import Cast
from seshat_engine.maps.types import SilverType
from seshat_engine.sql import cleaning
from seshat_engine.sql.dialects import SqlDialect, SqlFunction
from seshat_engine.sql.quoting import case, literal, literals
from seshat_engine.values import PLAIN_NUMBER, NumberFormat


def matches(pattern: str) -> str:
    return f"value ~ {literal(f'^{pattern}$', in_body=True)}"


_AS_NUMBER = SqlFunction(
    "as_number",
    "A plain number, or NULL. PostgreSQL's own cast would also take NaN and 1_000.",
    "numeric",
    f"CASE WHEN {matches(values.number_pattern(PLAIN_NUMBER))} THEN value::numeric END",
)
_IS_EXACT = SqlFunction(
    "is_exact",
    "Whether a cast kept all that the text said: nothing was rounded, and no leading zero was lost.",
    "boolean",
    case(
        [("typed IS NULL", "value IS NULL"), ("typed::text = value", "true")],
        "typed = value::numeric AND value !~ '^[+-]?0[0-9]'",
    ),
    ("value text", "typed numeric"),
)
_IS_ONLY_ROUNDED = SqlFunction(
    "is_only_rounded",
    "Whether a cast lost nothing but decimals, which the map says to round.",
    "boolean",
    case([("typed IS NULL", "value IS NULL")], "value !~ '^[+-]?0[0-9]'"),
    ("value text", "typed numeric"),
)


def respelled(dialect: SqlDialect, value: str, spelling: NumberFormat, function_name: str) -> str:
    bare = "value"
    for symbol in spelling.symbols:
        bare = f"replace({bare}, {literal(symbol, in_body=True)}, '')"
    for pattern, replacement in values.sign_rewrites(spelling):
        bare = f"regexp_replace({bare},\n    {literals([pattern, replacement], in_body=True)})"
    plain = f"translate(value, {literal(spelling.decimal + spelling.separators)}, '.')"
    body = case([(matches(values.number_pattern(spelling)), plain), ("value IS NOT NULL", "'not a number'")])
    if bare != "value":
        body = f"(SELECT {body} FROM (SELECT {bare} AS value OFFSET 0) AS signed)"
    example = f"1{spelling.thousands or ''}234{spelling.decimal}50{spelling.symbol or ''}"
    return dialect.call(
        SqlFunction(function_name, f"Respells a number such as {example} as 1234.50.", "text", body), value
    )


def number(dialect: SqlDialect, value: str, silver_type: SilverType) -> str:
    return fitted(dialect, dialect.call(_AS_NUMBER, value), silver_type)


def fitted(dialect: SqlDialect, exact: str, silver_type: SilverType) -> str:
    if silver_type.is_integer:
        low, high = silver_type.bounds
        fits, function_name = f"round(value) BETWEEN {low} AND {high}", f"as_{silver_type}"
    else:
        fits = f"abs(round(value, {silver_type.scale})) < 1e{silver_type.precision - silver_type.scale}"
        function_name = f"as_numeric_{silver_type.precision}_{silver_type.scale}"
    purpose = f"Rounded to {silver_type}. NULL if it is too large."
    body = f"CASE WHEN {fits} THEN value::{silver_type} END"
    return dialect.call(SqlFunction(function_name, purpose, silver_type.kind, body, ("value numeric",)), exact)


def is_exact(dialect: SqlDialect, value: str, typed: str, *, but_for_rounding: bool = False) -> str:
    return dialect.call(_IS_ONLY_ROUNDED if but_for_rounding else _IS_EXACT, value, typed)


def boolean(dialect: SqlDialect, value: str, cast: Cast) -> str:
    is_ascii = "".join([*cast.true_values, *cast.false_values]).isascii()
    lowered = f"lower({value} COLLATE ucs_basic)" if is_ascii else cleaning.in_letter_case(dialect, value, "lower")
    return case(_boolean_branches(cast.true_values, cast.false_values), of=lowered)


@lru_cache(maxsize=64)
def _boolean_branches(true_values: tuple[str, ...], false_values: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    results = dict.fromkeys(cleaning.recased([*values.TRUE_TEXTS, *true_values], "lower"), "true")
    results |= dict.fromkeys(cleaning.recased([*values.FALSE_TEXTS, *false_values], "lower"), "false")
    return tuple((literal(word), result) for word, result in results.items())
