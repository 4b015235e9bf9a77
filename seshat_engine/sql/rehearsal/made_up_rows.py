"""Changes a made-up source row so that a derived column reads a wanted text: the rules, run backwards."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from seshat_engine.maps import rules
from seshat_engine.sql.transform_tests import Cells

Target = str | rules.Rule  # a source column, or a derived text
_Change = Callable[[str], str]
_FILLER = "x"
_MOST_PLACES = 200  # a test whose cell is longer would be too much to read


def changed(row: Cells, texts: Mapping[Target, str | None]) -> Cells:
    """It does its best. Only trying the row shows whether it came out as wanted."""
    for target, text in texts.items():
        row = row | {target: text} if isinstance(target, str) else _rewritten(row, target, _always(text or ""))
    return row


def read_values(rule: rules.PlannedRule) -> Iterator[rules.Cleaned | rules.Converted]:
    """The nearest values inside a rule that a text can be made up for."""
    if isinstance(rule, rules.Cleaned) or (isinstance(rule, rules.Converted) and is_extracted(rule.of)):
        yield rule
    else:
        for child in rule.children:
            yield from read_values(child)


def is_extracted(rule: rules.PlannedRule) -> bool:
    return isinstance(rule, rules.Part | rules.Characters | rules.JsonField | rules.Joined)


def _always(text: str) -> _Change:
    return lambda _: text


def _rewritten(row: Cells, rule: rules.Rule, change: _Change) -> Cells:
    match rule:
        case rules.Cleaned():
            return row | {rule.text.source: change(row.get(rule.text.source) or "")}
        case rules.Converted() | rules.Filled() | rules.FromIdentity():
            return _rewritten(row, rule.of, change)
        case rules.Part() if abs(rule.number) < _MOST_PLACES:
            return _rewritten(row, rule.of, lambda whole: _with_part(whole, rule, change))
        case rules.Characters() if abs(rule.start) + (rule.length or 0) < _MOST_PLACES:
            return _rewritten(row, rule.of, lambda whole: _with_characters(whole, rule, change))
        case rules.JsonField():
            return _rewritten(row, rule.of, lambda whole: _with_field(whole, rule.path, change))
        case rules.Joined():
            pieces = change("").rsplit(rule.separator or "\0", len(rule.parts) - 1) + [""] * len(rule.parts)
            return changed(row, dict(zip(rule.parts, pieces, strict=False)))
    return row


def _with_part(whole: str, rule: rules.Part, change: _Change) -> str:
    parts = whole.split(rule.separator)
    parts += [_FILLER] * (abs(rule.number) - len(parts))
    place = rule.number - (rule.number > 0)
    parts[place] = change(parts[place])
    return rule.separator.join(parts)


def _with_characters(whole: str, rule: rules.Characters, change: _Change) -> str:
    whole = whole.ljust(abs(rule.start), _FILLER)
    start = rule.start - 1 if rule.start > 0 else len(whole) + rule.start
    end = start + (rule.length or len(whole))
    text = change(whole[start:end])[: rule.length]
    return whole[:start] + (text.ljust(end - start) + whole[end:] if whole[end:] else text)


def _with_field(whole: str, path: Sequence[str], change: _Change) -> str:
    def put(inside: object, keys: Sequence[str]) -> object:
        if not keys:
            return change(inside if isinstance(inside, str) else "")
        # A key of digits reads an object as well as a list.
        fields = inside if isinstance(inside, dict) else {}
        return fields | {keys[0]: put(fields.get(keys[0]), keys[1:])}

    document = None
    with suppress(ValueError):
        document = json.loads(whole)
    return json.dumps(put(document, path), ensure_ascii=False)
