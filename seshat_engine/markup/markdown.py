"""Markdown builders. Pass users' text through `text` or `code` first; the other functions take Markdown."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from seshat_engine.markup.escaping import INVISIBLE, defuse
from seshat_engine.profile.model import PENDING

# Character references, because the kit splits rows on a pipe even after a backslash.
_MARKUP = re.compile(
    rf"[|`<*\[\\~{INVISIBLE}]"
    r"|&(?=#|\w+;)"
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word it is no emphasis
    r"|\$(?=.*\$)"  # a pair is mathematics on some hosts
    r"|^[-+#>=]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"
)
_UNFIT_FOR_BACKTICKS = re.compile(rf"[|`{INVISIBLE}]|^[<\s]|\s$|^$")


def _character_reference(character: str) -> str:
    return "&lt;" if character == "<" else f"&#{ord(character)};"


def _escape_line(value: str) -> str:
    return defuse(_MARKUP.sub(lambda found: _character_reference(found[0]), value), _character_reference)


def text(value: str | None) -> str:
    return "<br>".join(_escape_line(line) for line in re.split(r"\r?\n", (value or "").strip()))


def _fits_backticks(value: str) -> bool:
    return not _UNFIT_FOR_BACKTICKS.search(value) and defuse(value) == value


def code(value: str) -> str:
    """Formats a name or a value as inline code, keeping every character."""
    return f"`{value}`" if _fits_backticks(value) else f"<code>{_escape_line(value)}</code>"


def codes(values: Iterable[str], joiner: str = ", ") -> str:
    return joiner.join(map(code, values))


def number(value: int | Decimal | None) -> str:
    if value is None:
        return PENDING
    return f"{value:,f}" if isinstance(value, Decimal) else f"{value:,}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Empty when there are no rows."""
    lines = ["| " + " | ".join(cell or "-" for cell in row) + " |" for row in rows]
    return "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines]) if lines else ""


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items if item)


def section(title: str, *blocks: str, level: int = 2) -> str:
    """Empty when all the blocks are empty."""
    filled = [block for block in blocks if block]
    return "\n\n".join([f"{'#' * level} {title}", *filled]) if filled else ""


def page(title: str, table_id: str, *blocks: str) -> str:
    return section(f"{title} -- {code(table_id)}", *blocks, level=1) + "\n"
