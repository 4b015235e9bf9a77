"""YAML in which every text is double-quoted on one line, so `no` stays a word and `007` a code."""

import re
import sys
from typing import Any

import yaml

from apps.engine.artifacts.escaping import defuse

_TEXT = "tag:yaml.org,2002:str"
# `defuse` may respell the last two, and only quotes allow that. YAML 1.1 reads `y` and `n` as booleans.
_BARE_KEY = re.compile(r"[a-z][a-z0-9_]+(?<!account)(?<!password)")
_SHORT_LIST = 100


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _text(dumper: _Dumper, value: str) -> yaml.Node:
    return dumper.represent_scalar(_TEXT, value, style='"')


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    is_short = all(isinstance(item, str) for item in items) and len(", ".join(items)) < _SHORT_LIST
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_short)


def _mapping(dumper: _Dumper, items: dict[Any, Any]) -> yaml.Node:
    node = dumper.represent_dict(items)
    for key, _ in node.value:
        if key.tag == _TEXT and _BARE_KEY.fullmatch(key.value):
            key.style = None
    return node


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)
_Dumper.add_representer(dict, _mapping)


def to_yaml(document: dict[str, Any]) -> str:
    return defuse(yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize))


def read_yaml(text: str) -> dict[str, Any] | None:
    """A file that anyone may have edited. None unless it is a YAML mapping."""
    try:
        document = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):  # ValueError: a date such as 2026-13-45
        return None
    return document if isinstance(document, dict) else None


def mapping_at(document: object, *keys: str) -> dict[str, Any]:
    """The mapping under `keys`, or an empty one where the file has another shape."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def list_at(document: dict[str, Any], key: str) -> list[Any]:
    found = document.get(key)
    return found if isinstance(found, list) else []
