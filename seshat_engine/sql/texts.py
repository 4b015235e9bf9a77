"""SQL for the texts of derived columns."""

from seshat_engine.json_text import ESCAPE, SIGNED_EXPONENT
from seshat_engine.maps import rules
from seshat_engine.maps.types import SilverType
from seshat_engine.sql.dialects import SqlDialect, SqlFunction
from seshat_engine.sql.quoting import case, indented, literal, literals

# Two characters that JSON never holds bare stand for a string and for any other value.
_STRING, _OTHER = "\x01", "\x02"
_VALUE = f"[{_STRING}{_OTHER}]"
_TO_MARKS = (
    (_VALUE, "\x03"),  # where the text holds them itself, they become another that JSON forbids
    (rf'"([^"\\\x01-\x1f]|{ESCAPE})*"', _STRING),
    ("-?(0|[1-9][0-9]*)([.][0-9]+)?([eE][+-]?[0-9]+)?|true|false|null", _OTHER),
    ("[ \t\r\n]", ""),
)
_INNERMOST = rf"\[({_VALUE}(,{_VALUE})*)?\]|[{{]({_STRING}:{_VALUE}(,{_STRING}:{_VALUE})*)?[}}]"


# PostgreSQL's cast stops at a text that is not JSON, even in a dropped row, and has no test before version 16.
_AS_JSON = SqlFunction(
    "as_json",
    "JSON, or NULL. Only taking a field finds the escapes that a text cannot hold.",
    "json",
    "BEGIN\n    PERFORM value::json -> 0;\n    RETURN value::json;\n"
    "EXCEPTION WHEN data_exception OR statement_too_complex THEN\n    RETURN NULL;\nEND",
)


def _by_patterns() -> SqlFunction:
    """For a session that cannot define a function to catch the error. It is about 20 times slower."""
    marked = "value"
    for pattern, mark in _TO_MARKS:
        marked = f"regexp_replace({marked},\n    {literals([pattern, mark, 'g'], in_body=True)})"
    innermost = literal(_INNERMOST, in_body=True)
    folding = (
        f"WITH RECURSIVE folded (rest) AS (\n{indented(f'SELECT {marked}')}\n    UNION\n"
        f"    SELECT regexp_replace(rest, {innermost}, {literal(_OTHER)}, 'g') FROM folded\n)\n"
        f"SELECT FROM folded WHERE rest IN ({literals([_STRING, _OTHER])})"
    )
    purpose = "JSON, or NULL. A text is JSON if folding its innermost brackets, again and again, leaves one value."
    return SqlFunction("as_json", purpose, "json", case([(f"EXISTS (\n{indented(folding)}\n)", "value::json")]))


_AS_JSON_BY_PATTERNS = _by_patterns()


def parsed(dialect: SqlDialect, text: str) -> str:
    return dialect.call_block(_AS_JSON, text) if dialect.defines_functions else dialect.call(_AS_JSON_BY_PATTERNS, text)


def json_field(document: str, path: tuple[str, ...]) -> str:
    text = f"json_extract_path_text({document}, {literals(path)})"
    signed = f"regexp_replace({text}, {literals(SIGNED_EXPONENT)})"
    by_type = [("'object'", "NULL"), ("'array'", "NULL"), ("'number'", signed)]
    return case(by_type, text, of=f"json_typeof(json_extract_path({document}, {literals(path)}))")


def is_nested(document: str, path: tuple[str, ...]) -> str:
    return f"json_typeof(json_extract_path({document}, {literals(path)})) IN ('object', 'array')"


def part(text: str, rule: rules.Part) -> str:
    return f"split_part({text}, {literal(rule.separator)}, {rule.number})"


def characters(text: str, rule: rules.Characters) -> str:
    rest = f"substr({text}, {rule.start})" if rule.start > 0 else f"right({text}, {-rule.start})"
    return rest if rule.length is None else f"left({rest}, {rule.length})"


def joined(texts: list[str], separator: str) -> str:
    return f"nullif(concat_ws({literal(separator)}, {', '.join(texts)}), '')"


def spelled(value: str, silver_type: SilverType) -> str:
    if silver_type.kind == "date":
        return f"to_char(({value})::timestamp, 'YYYY-MM-DD')"
    return f"({value})::{silver_type}::text"
