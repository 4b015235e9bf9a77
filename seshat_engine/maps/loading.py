"""Reading a map from text.

YAML's own guesses would turn `007` into 7 and `no` into false. Here a bare word stays as written wherever the map
expects text, and under an unknown key it becomes a number or a boolean only if that spells the same.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import get_args

import yaml
from pydantic import BaseModel

from seshat_engine.errors import InputError
from seshat_engine.maps import limits
from seshat_engine.maps.document import SourceMap

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map"))}
_NULLS = ("", "~", "null")


class _Bare(str):
    """A scalar that was written without quotes."""


def load_map(text: str) -> SourceMap:
    if len(text) > limits.MAX_CHARACTERS:
        raise InputError(limits.TOO_LARGE)
    limits.require_storable_text(text)
    tree = _parse(text.removeprefix("\ufeff"))
    limits.require_storable(tree)  # before anything follows its aliases
    return SourceMap.from_plain(_convert_known(tree, SourceMap))


def _parse(text: str) -> object:
    # JSON is nearly YAML, but YAML refuses the way that it escapes an emoji.
    with suppress(ValueError, RecursionError):
        return json.loads(text, object_pairs_hook=_mapping, parse_int=_Bare, parse_float=_Bare, parse_constant=_Bare)
    try:
        return _YamlBuilder(yaml.parse(text, Loader=_Parser)).document()
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"The map is not valid YAML{line}: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError("The map holds a control character that YAML does not allow. Remove it.") from None


class _YamlBuilder:
    """Builds plain values from the YAML parser's events, so that a hostile document is refused early."""

    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str, object] = {}
        self._values = 0

    def document(self) -> object:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        if next(starts, None) is None:
            raise InputError("The map is empty.")
        tree = self._node(next(self._events), 0)
        if next(starts, None) is not None:
            raise InputError("The file holds several YAML documents. Give one map.")
        return tree

    def _node(self, event: yaml.Event, depth: int) -> object:
        self._count(1)
        if depth > limits.MAX_DEPTH:
            raise InputError(limits.TOO_DEEP)
        anchor = getattr(event, "anchor", None)
        if isinstance(event, yaml.AliasEvent):
            if anchor not in self._anchors:
                raise InputError("An alias in the map names no anchor that ends before it. Write the value out.")
            return self._anchors[anchor]
        if getattr(event, "tag", None) not in _TAGS:
            raise InputError("The map uses a YAML tag (a word that starts with !). Remove it, or quote the text.")
        node = self._content(event, depth)
        if anchor:
            self._anchors[anchor] = node
        return node

    def _content(self, event: yaml.Event, depth: int) -> object:
        if isinstance(event, yaml.ScalarEvent):
            return event.value if event.style or event.tag else _Bare(event.value)
        items = []
        while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
            items.append(self._node(inner, depth + 1))
        if isinstance(event, yaml.SequenceStartEvent):
            return items
        return self._merged(_mapping(zip(items[::2], items[1::2], strict=True)))

    def _merged(self, mapping: dict[str, object]) -> dict[str, object]:
        bases = mapping.pop("<<", [])
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise InputError("In the map, << must be followed by a mapping or a list of mappings.")
            self._count(1 + len(base))
            for key, value in base.items():
                mapping.setdefault(key, value)
        return mapping

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > limits.MAX_VALUES:
            raise InputError(limits.TOO_LARGE)


def _mapping(pairs: Iterable[tuple[object, object]]) -> dict[str, object]:
    mapping: dict[str, object] = {}
    for key, value in pairs:
        if not isinstance(key, str):
            raise InputError("A key in the map is a list or a mapping. Keys must be text.")
        if key in mapping:
            raise InputError(f"The map gives the key {key[:60]!r} twice in one place. Keep one.")
        mapping[str(key)] = value
    return mapping


def _convert_known(node: object, model: type[BaseModel] | None) -> object:
    """Converts a value under a known key. Scalars stay text; the model parses the few that are booleans."""
    if isinstance(node, list):
        return [_convert_known(item, model) for item in node]
    if not isinstance(node, dict) or model is None:
        return str(node) if isinstance(node, str) else node
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    plain: dict[str, object] = {}
    for key, value in node.items():
        if key not in fields:
            plain[key] = _convert_unknown(value)
        elif isinstance(value, _Bare) and value in _NULLS and key != "from":
            plain[key] = None
        else:
            plain[key] = _convert_known(value, _model_in(fields[key].annotation))
    return plain


def _model_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _convert_unknown(node: object) -> object:
    if isinstance(node, list):
        return [_convert_unknown(item) for item in node]
    if isinstance(node, dict):
        return {key: _convert_unknown(value) for key, value in node.items()}
    if not isinstance(node, _Bare):
        return node
    if node in _NULLS:
        return None
    if re.fullmatch("true|false|-?(0|[1-9][0-9]{0,17})([.][0-9]{1,17})?", node):
        value = json.loads(node)
        return value if json.dumps(value) == node else str(node)
    return str(node)
