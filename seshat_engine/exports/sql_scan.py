"""Finds the silver and gold tables that a SQL text names, however it spells them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LAYERS = ("silver", "gold")
_BEFORE_A_TABLE = {"table", "view", "into", "exists", "from", "join", "update", "only", "copy", "truncate"}
_TOKEN = re.compile(
    r"""
      (?P<skip>\s+|--[^\r\n]*)
    | (?P<comment>/\*)
    | (?P<dollars>\$(?:[^\W\d]\w*)?\$)
    | [eE]'(?P<escaped>(?:[^'\\]|\\.|'')*+)'
    | '(?P<string>(?:[^']|'')*+)'
    | [uU]&"(?P<unicode>[^"]*)"(?:\s*(?i:uescape)\s*'(?P<escape>.)')?
    | (?P<name>[^\W\d][\w$]*|"(?:[^"]|"")*+"|`\w+`|\[\w+\])
    | (?P<other>.)
    """,
    re.VERBOSE | re.DOTALL,
)
_MAX_DEPTH = 8  # strings within strings


class Mention(NamedTuple):
    layer: str
    name: str
    is_certain: bool  # `silver.amount` could also be a column, where a table's alias is silver


def mentions(sql: str, depth: int = 0) -> set[Mention]:
    words, found = [], set()
    for word, is_string in _tokens(sql):
        if is_string and depth < _MAX_DEPTH:
            found |= mentions(word, depth + 1)  # a function's body, or text for EXECUTE
        words.append(word.strip().lower() if is_string else word)
    return found | {*_qualified(words), *_unqualified(words)}


def _qualified(words: list[str]) -> Iterator[Mention]:
    padded = ["", "", "", *words]
    for at in range(3, len(padded) - 2):
        if padded[at] in _LAYERS and padded[at + 1] == "." and re.match(r"\w", padded[at + 2]):
            before = padded[at - 3] if padded[at - 1] == "." else padded[at - 1]  # past a database's name
            yield Mention(padded[at], padded[at + 2], before in _BEFORE_A_TABLE)


def _unqualified(words: list[str]) -> Iterator[Mention]:
    """Tables that reach a layer through the search path, CREATE SCHEMA, or SET SCHEMA."""
    layer = None
    for at, word in enumerate(words):
        following = [*words[at + 1 : at + 6], *[""] * 5]
        if word == "search_path":
            first = next((part for part in following if part not in ("to", "=", ",")), "").split(",")[0].strip('" ')
            layer = first if first in _LAYERS else None
        elif word == "schema" and following[0] in _LAYERS and words[at - 1] in ("set", "create"):
            if at > 1 and words[at - 1] == "set" and words[at - 2] != ";":
                yield Mention(following[0], words[at - 2], is_certain=True)
            elif words[at - 1] == "set" or following[1] == "create":
                layer = following[0]
        elif layer and word in ("table", "view", "into") and words[at - 1] not in ("temp", "temporary", "returns"):
            name, after, *_ = (part for part in following if part not in ("if", "not", "exists", "only"))
            if name and after != ".":
                yield Mention(layer, name, is_certain=True)


def _tokens(sql: str) -> Iterator[tuple[str, bool]]:
    """Yields (token, is_string): unquoted lower-case names, punctuation and strings' contents. Skips comments."""
    at = 0
    while token := _TOKEN.match(sql, at):
        at = token.end()
        if token["comment"]:
            at = _end_of_comment(sql, at)
        elif token["dollars"]:
            body, closing, _ = sql[at:].partition(token[0])
            at += len(body) + len(closing)
            yield body, True
        elif (string := token["escaped"] or token["string"]) is not None:
            yield re.sub(r"\\[nrt]", " ", string).replace("''", "'"), True
        elif token["unicode"] is not None:
            yield _decoded(token["unicode"], token["escape"] or "\\").lower(), False
        elif not token["skip"]:
            yield token[0].strip('"`[]').lower(), False


def _end_of_comment(sql: str, at: int) -> int:
    depth = 1  # PostgreSQL nests them
    for mark in re.compile(r"/\*|\*/").finditer(sql, at):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return at  # never closed, so it hides nothing


def _decoded(name: str, escape: str) -> str:
    return re.sub(rf"{re.escape(escape)}(?:\+00)?([0-9a-fA-F]{{4}})", lambda found: chr(int(found[1], 16)), name)
