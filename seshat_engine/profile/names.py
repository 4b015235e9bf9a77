"""Splits a column's name into words, and infers the column's role from them."""

import re
from collections.abc import Set
from functools import cached_property
from itertools import pairwise

from seshat_engine.profile import vocabulary as words
from seshat_engine.profile.model import Role
from seshat_engine.source import ADDED_COLUMNS

_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u9fff]")
_MEASURES = words.MONEY | words.RATE
_AMOUNTS = _MEASURES | words.QUANTITY
_KNOWN = frozenset[str]().union(
    *(words.CODE, words.NAME, words.DATE, words.DOCUMENT, words.LINE, words.MONEY, words.QUANTITY, words.CUSTOMER),
    *(words.STAFF, words.COMPANY, words.PREMISES, words.PHONE, words.EMAIL, words.ADDRESS, words.BARCODE),
    {"product", "prod", "item", "unit", "stock", "row"},
    {"artikel", "produkt", "einzel", "gesamt", "rechnungs", "auftrags"},
)
# German and Dutch join any word to these, and the last part says what the whole is.
_TAIL = re.compile("(.{4,})(preis|betrag|umsatz|kosten|menge|datum|nummer|adresse|anschrift|bezeichnung|prijs|bedrag)")


class ColumnName:
    def __init__(self, text: str) -> None:
        self.text = text
        spaced = words.fold(_CASE_CHANGE.sub(" ", text)).replace("n°", "no ")
        self.words = [part for word in re.findall(r"[^\W\d_]+", spaced) for part in _split_compound(word)]
        self._joined = "".join(self.words)
        self._terms = {
            *self.words,
            *(word.removeprefix("ال") for word in self.words),  # the Arabic article is written joined
            *(first + second for first, second in pairwise(self.words)),
            self._joined,
        }

    def says(self, *vocabularies: Set[str]) -> bool:
        if not self._joined.isascii() and _UNSPACED_SCRIPT.search(self._joined):
            unspaced = (word for known in vocabularies for word in known if _UNSPACED_SCRIPT.match(word))
            if any(word in self._joined for word in unspaced):
                return True
        return any(not self._terms.isdisjoint(known) for known in vocabularies)

    def is_only(self, vocabulary: Set[str]) -> bool:
        return self._joined in vocabulary or self._joined.removeprefix("ال") in vocabulary

    @cached_property
    def subject(self) -> frozenset[str]:
        """The words that say what the column is about: `store` for both `store_code` and `StoreName`."""
        return frozenset(self.words) - words.CODE - words.NAME - {"de", "del", "do", "du", "of"}

    @cached_property
    def is_line_number(self) -> bool:
        is_about_line = self.says(words.LINE) and self.subject <= words.LINE | words.DOCUMENT | {"item"}
        return is_about_line and not self.says(words.NAME, {"sku"})

    @cached_property
    def is_staff(self) -> bool:
        """Whether it names a staff member: `sales_rep` does, but `sales_per_rep` is an amount."""
        return self._ends_with(words.STAFF)

    @cached_property
    def is_category(self) -> bool:
        return self._ends_with(words.CATEGORY) or self.is_staff

    @cached_property
    def is_code(self) -> bool:
        """Whether the name suggests an identifier, whose digits are not a quantity."""
        if words.NAME.intersection(self.words[-1:]):
            return False
        if self.says(words.BARCODE, words.POSTAL, words.OFFICIAL_ID):
            return True
        if self.says(words.CALENDAR, words.QUANTITY, {"numberof", "noof", "numof"}) or self.is_line_number:
            return False
        if _MEASURES.intersection(self.words[-1:]):
            return False
        counts_things = len(self.words) > 1 and self.words[0] in {"num", "no"} and self.words[-1].endswith("s")
        return (self.says(words.CODE) or "#" in self.text or self._is_contact) and not counts_things

    @cached_property
    def role(self) -> Role:
        """The role, as far as a name can tell."""
        verdicts: list[tuple[bool, Role]] = [
            (self.text in ADDED_COLUMNS, "identifier"),  # someone asked for it, most likely for the key
            (self.text.startswith("_") or self.says(words.LOADER) or self.is_only(words.LOADER_PHRASES), "loader"),
            (self.words[:1] in (["is"], ["has"]) or self.says({"flag", "optin"}), "flag"),
            (self.is_code or self.is_line_number, "identifier"),
            (self.is_category, "label"),
            (self.says(words.DATE) or self.words[-1:] == ["at"], "date"),
            (self.says(words.RATE, words.PRICE) or self.text.rstrip(")").endswith((" %", "(%", "_%")), "rate"),
            (self.says({"unitcost", "costperunit", "costperitem", "costeach", "stuckkosten"}), "rate"),
            (self.says(words.QUANTITY, {"numberof", "noof", "num"}) or self._is_count, "quantity"),
            (self.says(words.MONEY), "money"),
            (self.says(words.NAME, words.ABOUT, words.REGION), "label"),
        ]
        return next((role for applies, role in verdicts if applies), "other")

    @cached_property
    def is_moment(self) -> bool:
        """Whether it names a date or a time, and neither an id nor an amount that goes with one."""
        is_amount = not _AMOUNTS.isdisjoint(self.words[-1:]) or self.says({"by", "per", "todate", "size", "bytes"})
        if is_amount or self.says(words.CODE - {"serial"}):
            return False
        is_dated = self.says(words.DATE, words.MOMENT, words.TIME, words.BIRTH) or self.words[-1:] == ["at"]
        return is_dated or self.is_only(words.MONTH)

    @cached_property
    def is_day(self) -> bool:
        """Whether it names a moment, and cannot be a duration or a daily count."""
        is_dated = self.says(words.DATE - {"time", "day"}, words.MOMENT, words.BIRTH) or self.words[-1:] == ["at"]
        return self.is_moment and (is_dated or self.is_only(words.MONTH | {"day"}))

    def _ends_with(self, vocabulary: Set[str]) -> bool:
        endings = {"".join(self.words[-1:]), "".join(self.words[-2:])}
        return not endings.isdisjoint(vocabulary) and {"per", "by"}.isdisjoint(self.words[:-1])

    @property
    def _is_count(self) -> bool:
        return self.words[:1] == ["total"] and len(self.words) == 2 and self.words[1] in words.COUNTED

    @cached_property
    def _is_contact(self) -> bool:
        return self.says(words.PHONE) and not self.says(words.MONEY, words.ABOUT)


def _split_compound(word: str) -> list[str]:
    """Splits `customerid` or `Kundennummer` into two known words, but not `valid` or `paid`."""
    if word not in _KNOWN:
        for cut in range(3, len(word) - 1):
            if word[:cut] in _KNOWN and word[cut:] in _KNOWN:
                return [word[:cut], word[cut:]]
        if joined := _TAIL.fullmatch(word):
            return list(joined.groups())
    return [word]
