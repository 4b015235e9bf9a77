"""`split`, `substring`, `json_path` and `concat`: a text made from other texts, and cast like a source column's."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seshat_engine.maps.document import Concat, Split, Substring
from seshat_engine.maps.rules.base import PLAIN, Hide, PlannedRule, Style
from seshat_engine.maps.rules.cast import resolve_cast
from seshat_engine.maps.rules.cleaning import describe_cast
from seshat_engine.maps.rules.derived import DerivedRule
from seshat_engine.maps.rules.reading import Converted, checked_list, text_of
from seshat_engine.maps.rules.scope import Scope, Unrunnable, require_known_keys
from seshat_engine.maps.rules.value_lists import distinct_texts
from seshat_engine.maps.types import TEXT, SilverType
from seshat_engine.plurals import counted

if TYPE_CHECKING:
    from seshat_engine.maps.rules import Rule

MAX_POSITION = 1_000_000
_MAX_PATH = 32


@dataclass(frozen=True)
class Part(PlannedRule):
    of: "Rule"
    separator: str
    number: int  # from 1; -1 is the last
    type: SilverType = TEXT


@dataclass(frozen=True)
class Characters(PlannedRule):
    of: "Rule"
    start: int  # from 1; -1 is the last
    length: int | None
    type: SilverType = TEXT


@dataclass(frozen=True)
class JsonField(PlannedRule):
    of: "Rule"
    path: tuple[str, ...]
    type: SilverType = TEXT


@dataclass(frozen=True)
class Joined(PlannedRule):
    parts: tuple["Rule", ...]
    separator: str
    type: SilverType = TEXT


class TextRule(DerivedRule):
    parts = ()
    reads_one_column = True

    @abstractmethod
    def describe_text(self, style: Style) -> str: ...

    @abstractmethod
    def resolve_text(self, scope: Scope) -> "Rule": ...

    @property
    def needs_kept(self) -> list[str]:
        return []

    @property
    def use(self) -> str:
        return f"copied in clear, whole or in part, into {self.entry.name}"

    def named_values(self, columns: Collection[str]) -> Iterator[str]:
        if self.reads_any(columns):
            yield from self.entry.null_tokens

    def describe(self, style: Style = PLAIN) -> str:
        tokens = self.entry.null_tokens
        shown = "(hidden)" if self.reads_any(style.masked) else style.values(tokens)
        missing = [f"{shown} read as NULL"] if tokens else []
        return "; ".join([self.describe_text(style), *missing, *describe_cast(self.entry, style)])

    def resolve(self, scope: Scope) -> Converted:
        cast = resolve_cast(self.entry, self.silver_type(TEXT))
        return Converted(self.resolve_text(scope), cast, distinct_texts(self.entry.null_tokens))


class SplitRule(TextRule):
    @property
    def split(self) -> Split:
        assert self.entry.split is not None, "only an entry with a split is of this kind"
        return self.entry.split

    def hide_values(self, columns: Collection[str], hide: Hide) -> None:
        super().hide_values(columns, hide)
        if self.reads_any(columns) and any(map(str.isalnum, self.split.separator)):
            self.split.separator = hide(self.split.separator)

    def describe_text(self, style: Style) -> str:
        part = {-1: "the last part"}.get(self.split.part) or f"part {_position(self.split.part)}"
        return f"{part} of {style.name(self.read or '')}, split at {_separator(self.split.separator, style)}"

    def resolve_text(self, scope: Scope) -> Part:
        require_known_keys(self.split)
        if not self.split.separator:
            raise Unrunnable("its separator is empty. Give the text that stands between the parts")
        return Part(text_of(self.read_in(scope), scope), self.split.separator, _checked(self.split.part, "part"))


class SubstringRule(TextRule):
    @property
    def substring(self) -> Substring:
        assert self.entry.substring is not None, "only an entry with a substring is of this kind"
        return self.entry.substring

    def describe_text(self, style: Style) -> str:
        start, length, name = self.substring.start, self.substring.length, style.name(self.read or "")
        some = "the rest" if length is None else counted(length, "character")
        return f"{some} of {name}, starting at character {_position(start)}"

    def resolve_text(self, scope: Scope) -> Characters:
        require_known_keys(self.substring)
        start, length = _checked(self.substring.start, "start"), self.substring.length
        if length is not None and not 0 < length <= MAX_POSITION:
            raise Unrunnable(f"its length is 1 to {MAX_POSITION:,}. Leave it out to read to the end")
        return Characters(text_of(self.read_in(scope), scope), start, length)


class JsonRule(TextRule):
    def describe_text(self, style: Style) -> str:
        return f"the JSON field {style.name('.'.join(self.entry.json_path))} of {style.name(self.read or '')}"

    def resolve_text(self, scope: Scope) -> JsonField:
        if len(self.entry.json_path) > _MAX_PATH:
            raise Unrunnable(f"its json_path has more than {_MAX_PATH} keys. Shorten it")
        return JsonField(text_of(self.read_in(scope), scope), tuple(self.entry.json_path))


class ConcatRule(TextRule):
    reads_its_origin = reads_one_column = False

    @property
    def concat(self) -> Concat:
        assert self.entry.concat is not None, "only an entry with a concat is of this kind"
        return self.entry.concat

    @property
    def named(self) -> list[str]:
        return self.concat.columns

    def rename_inputs(self, names: Mapping[str, str]) -> None:
        super().rename_inputs(names)
        self.concat.columns = [names.get(name, name) for name in self.concat.columns]

    def describe_text(self, style: Style) -> str:
        between = f" with {_separator(self.concat.separator, style)}" if self.concat.separator else ""
        return f"{', '.join(map(style.name, self.named))} joined{between}"

    def resolve_text(self, scope: Scope) -> Joined:
        require_known_keys(self.concat)
        parts = (text_of(name, scope) for name in checked_list(self.named, "concat"))
        return Joined(tuple(parts), self.concat.separator)


def _checked(position: int, key: str) -> int:
    if not 0 < abs(position) <= MAX_POSITION:
        raise Unrunnable(f"its {key} counts from 1, or back from -1, up to {MAX_POSITION:,}")
    return position


def _position(number: int) -> str:
    return f"{-number} from the end" if number < 0 else str(number)


def _separator(text: str, style: Style) -> str:
    return "a space" if text == " " else style.value(text)
