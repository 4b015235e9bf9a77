"""SQL for what cleaning does to text before any cast."""

import textwrap
from functools import cache
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.maps.rules import Text
from seshat_engine.sql.dialects import SqlDialect, SqlFunction
from seshat_engine.sql.quoting import case, indented, literal
from seshat_engine.values import WHITESPACE, respelling

LetterCase = Literal["upper", "lower"]

_TRIMMED = SqlFunction(
    "trimmed",
    "Without spaces, tabs, line ends and no-break spaces at either end. NULL if nothing is left.",
    "text",
    f"nullif(btrim(value, {literal(WHITESPACE)}), '')",
)
_WINDOWS_1252 = {
    character: chr(byte) for byte in range(0x80, 0xA0) for character in bytes([byte]).decode("cp1252", "ignore")
}
_UTF_8 = (
    r"^([\x01-\x7f]|[\xc2-\xdf][\x80-\xbf]",
    r"|(\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]",
    r"|(\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{2})*$",
)
_AS_UTF_8 = SqlFunction(
    "as_utf_8",
    "Reads Latin-1 characters as the bytes of UTF-8. NULL if they are not that.",
    "text",
    "CASE WHEN value ~ (\n"
    + indented(" ||\n".join(literal(piece, in_body=True) for piece in _UTF_8))
    + "\n) THEN convert_from(convert_to(value, 'LATIN1'), 'UTF8') END",
)
_PLAIN_DIGITS = SqlFunction(
    "plain_digits",
    "With 0 to 9 for the digits of other scripts, and plain marks for theirs.",
    "text",
    case(
        [("octet_length(value) = length(value)", "value")],
        f"translate(value,\n    {literal(respelling.OTHER_CHARACTERS)},\n    {literal(respelling.PLAIN_CHARACTERS)})",
    ),
)
_UNWRAPPED = SqlFunction(
    "unwrapped",
    "Without the formula or the apostrophe that makes a spreadsheet keep a value as text.",
    "text",
    f"regexp_replace(value, {literal(respelling.WRAPPED)}, {literal(respelling.UNWRAPPED)})",
)
_LAST_CASED = 0x1F000


def text_of(dialect: SqlDialect, raw: str, text: Text) -> str:
    value = repaired(dialect, raw) if text.repair_encoding else raw
    value = trimmed(dialect, dialect.call(_PLAIN_DIGITS, value) if text.plain_digits else value)
    return trimmed(dialect, dialect.call(_UNWRAPPED, value)) if text.unwrap_text else value


def trimmed(dialect: SqlDialect, raw: str) -> str:
    return dialect.call(_TRIMMED, raw)


def repaired(dialect: SqlDialect, raw: str) -> str:
    as_latin_1 = f"translate(value, {literal(''.join(_WINDOWS_1252))},\n    {literal(''.join(_WINDOWS_1252.values()))})"
    purpose = "Undoes a reading of UTF-8 as Windows-1252 or Latin-1. NULL if that is not what happened."
    redecoded = SqlFunction("redecoded", purpose, "text", dialect.call(_AS_UTF_8, as_latin_1))
    tries = [dialect.call(redecoded, one) for one in (r"btrim(value, E' \t\r\n')", trimmed(dialect, "value"))]
    body = case([("value ~ '[\u00c2-\u00f4]'", f"coalesce({', '.join(tries)}, value)")], "value")
    purpose = "Repairs encoding damage. A no-break space at the end may be part of it, so that is tried first."
    return dialect.call(SqlFunction("repaired", purpose, "text", body), raw)


def in_letter_case(dialect: SqlDialect, value: str, letter_case: LetterCase) -> str:
    return dialect.call(_case_function(letter_case), value)


@cache
def _case_function(letter_case: LetterCase) -> SqlFunction:
    ascii_only = f"{letter_case}(value COLLATE ucs_basic)"
    letters, results = (indented(" ||\n".join(map(literal, textwrap.wrap(one, 100)))) for one in _letters(letter_case))
    body = case(
        [("octet_length(value) = length(value)", ascii_only)], f"translate({ascii_only},\n{letters},\n{results}\n)"
    )
    purpose = f"Unicode's {letter_case} case, one letter for one. Beyond ASCII, {letter_case}() depends on the locale."
    return SqlFunction(f"{letter_case}_case", purpose, "text", body)


def recased(values: list[str], letter_case: LetterCase) -> list[str]:
    """Changes case with Arrow, as the dry run does. Python's own methods turn some letters into two."""
    return list((pc.utf8_upper if letter_case == "upper" else pc.utf8_lower)(pa.array(values, pa.string())).to_pylist())


def _letters(letter_case: LetterCase) -> tuple[str, str]:
    every = "".join(map(chr, (*range(0x80, 0xD800), *range(0xE000, _LAST_CASED))))
    changed = {old: new for old, new in zip(every, recased([every], letter_case)[0], strict=True) if old != new}
    return "".join(changed), "".join(changed.values())
