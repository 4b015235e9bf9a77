"""Names, values and comments as SQL. Whatever a user wrote stays data for PostgreSQL, psql, Jinja and the kit."""

import re
import textwrap
from collections.abc import Iterable
from decimal import Decimal

from seshat_engine.maps.types import Constant, SilverType, is_valid_name
from seshat_engine.markup.escaping import INVISIBLE, defuse, unicode_escape

_WIDTH = 116
_PLAIN = re.compile("[a-z_][a-z0-9_]*")
JINJA_OPENS = r"\{(?=[{%#])"

# The kit reads these as SQL wherever they stand bare.
_KIT_WORDS = frozenset(
    "alter begin commit delete double drop float float4 float8 insert marts raw real rollback truncate view".split()  # noqa: SIM905
)
_IN_ANY_STRING = rf"[\\\u00a0\u202f{INVISIBLE}]|{JINJA_OPENS}|\$(?=\w*\$)"
# Outside a function's body, the kit takes brackets and double quotes for names, and `gold.x` for a table.
_IN_A_BODY, _IN_A_QUERY = re.compile(_IN_ANY_STRING), re.compile(rf'{_IN_ANY_STRING}|["\[\]]|(?<=(?i:gold))\.')
_IN_A_COMMENT = re.compile(rf"[{INVISIBLE}]|{JINJA_OPENS}")
_ESCAPES = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


def literal(value: str, *, in_body: bool = False) -> str:
    special = _IN_A_BODY if in_body else _IN_A_QUERY
    escaped = defuse(special.sub(lambda found: _ESCAPES.get(found[0]) or unicode_escape(found[0]), value))
    return "{}'{}'".format("" if escaped == value else "E", escaped.replace("'", "''"))


def literals(values: Iterable[str], *, in_body: bool = False) -> str:
    return ", ".join(literal(value, in_body=in_body) for value in values)


def text_array(names: Iterable[str]) -> str:
    """Plain names, as the literal of an array."""
    return literal("{" + ",".join(names) + "}")


def constant(value: Constant) -> str:
    if isinstance(value, str):
        return literal(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        return f"({value:f})" if value.is_signed() else f"{value:f}"
    kind = type(value).__name__.replace("datetime", "timestamptz" if getattr(value, "tzinfo", None) else "timestamp")
    return f"{kind.upper()} '{value}'"


def is_plain(name: str) -> bool:
    return _PLAIN.fullmatch(name) is not None


def ident(name: str) -> str:
    if is_plain(name):
        return name if is_valid_name(name) and name not in _KIT_WORDS else f'"{name}"'
    # The kit allows only snake_case between double quotes, so any other character is written as its number.
    spelled = re.sub("[^a-z0-9]", lambda found: _code_units(found[0]), name)
    return f"U&\"{spelled if is_plain(spelled) else _code_units(spelled[0]) + spelled[1:]}\" UESCAPE '_'"


def readable_name(name: str) -> str:
    """Quotes a name in the ordinary way, for SQL that the kit does not read."""
    is_harmless = not is_plain(name) and not _IN_A_COMMENT.search(name) and defuse(name) == name
    return '"{}"'.format(name.replace('"', '""')) if is_harmless else ident(name)


def idents(names: Iterable[str], table: str = "") -> str:
    return ", ".join(f"{table}.{ident(name)}" if table else ident(name) for name in names)


def in_code_order(expression: str, silver_type: SilverType) -> str:
    """Makes text sort by code point, as in a dry run, whatever the warehouse's locale."""
    return f"{expression} COLLATE ucs_basic" if silver_type.kind == "text" else expression


def comment(*sentences: str, mark: str = "--") -> str:
    safe = (_IN_A_COMMENT.sub(lambda found: unicode_escape(found[0]), sentence) for sentence in sentences)
    return "\n".join(f"{mark} {line}".rstrip() for one in safe for line in _wrapped(defuse(one)))


def _wrapped(text: str) -> list[str]:
    return [text] if len(text) <= _WIDTH else textwrap.wrap(text, _WIDTH, break_long_words=False) or [""]


def indented(sql: str) -> str:
    return textwrap.indent(sql, "    ")


def listed(items: Iterable[str]) -> str:
    return indented(",\n".join(items))


def case(branches: Iterable[tuple[str, str]], otherwise: str | None = None, *, of: str = "") -> str:
    lines = [f"WHEN {test} THEN {result}" for test, result in branches] + ([f"ELSE {otherwise}"] if otherwise else [])
    opening, body = f"CASE {of}".rstrip(), "\n".join(lines)
    one_line = f"{opening} {' '.join(lines)} END"
    return one_line if len(one_line) <= 90 and "\n" not in one_line else f"{opening}\n{indented(body)}\nEND"


def _code_units(character: str) -> str:
    units = character.encode("utf-16-be").hex()
    return "".join(f"_{units[start : start + 4]}" for start in range(0, len(units), 4))
