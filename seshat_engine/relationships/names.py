"""What the names of columns and tables say about which refers to which."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import product

from seshat_engine.profile import vocabulary
from seshat_engine.profile.names import ColumnName

Words = tuple[str, ...]


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(_singular, vocabulary.fold(text).split()))


def _singular(word: str) -> str:
    """English only: `_is_inflection` covers the endings of other languages."""
    if len(word) <= 3:
        return word
    word = {"people": "person", "children": "child"}.get(word, word)
    return re.sub("(?<=[^aeiou])ies$", "y", word) if word.endswith("ies") else _PLURAL.sub("", word)


_PLURAL = re.compile("(?:(?<=ss|us|ch|sh)|(?<=x))es$|(?<![su])s$")
_JOINED_CODE = re.compile(
    vocabulary.fold("(.{3,}?)(id|key|code|num|number|nr|no|nummer)|(.|[^a-z]+)(id)|(.+?)(番号|コード|编号|编码|代码)")
)
_NO_CODES = _stems("valid invalid unpaid prepaid repaid liquid hybrid solid android turkey hockey casino piano")
_CODE = vocabulary.CODE - {"sku", "serial"}
_FILLERS = _stems("to by via from of for in at on the de del do du von")
_LAYERS = _stems("dim dimension fact fct tbl tb table raw stg src lkp lookup lu master mst list data dataset csv")
_PEOPLE = _stems("user person account member personnel worker benutzer usuario utilisateur utente gebruiker")
_ACTORS = vocabulary.STAFF | _stems(
    "owner author creator editor approver reviewer assignee assigned reporter sender recipient receiver actor"
    " supervisor boss mgr mngr lead leader head chief mentor advisor reportsto representative responsible"
    " vorgesetzter chef leiter bearbeiter jefe gerente responsable responsavel"
)
_SAME_TABLE = _stems(
    "parent prev previous next predecessor successor original root super superior replaces replaced reply child"
    " ancestor padre pai pere ubergeordnet vorganger nachfolger родитель"
)
_DESTINATIONS = _stems("shipto billto soldto deliverto")
_ADDRESSES = _stems("address addr adresse anschrift direccion endereco indirizzo adres адрес location")
# Words that name one kind of thing, in several languages.
_KINDS = (vocabulary.CUSTOMER, vocabulary.GOODS, vocabulary.PREMISES, vocabulary.COMPANY, _ADDRESSES)


class Likeness(IntEnum):
    NONE = 0
    SHARED_WORD = 1  # `order_line` and `orders`
    KINDRED = 2  # `client` and `customers`
    ROLE = 3  # `created_by` and `users`; `parent_id` and its own table
    SHORTENED = 4  # `dept_no` and `departments`
    QUALIFIED = 5  # `billing_address_id` and `addresses`
    SAME = 6


@dataclass(frozen=True)
class KeyName:
    words: Words  # singular, and without a prefix that the whole table has

    @cached_property
    def subject(self) -> Words:
        """What it is about: `customer` for `CustomerID`, and nothing for `id`."""
        return tuple(word for word in self.words if word not in _CODE and word not in _FILLERS)

    @cached_property
    def is_code(self) -> bool:
        return not _CODE.isdisjoint(self.words)

    @cached_property
    def heads(self) -> list[Words]:
        """The words that name the thing itself, and not its role: the last ones, or those beside `id`."""
        heads = [self.subject]
        for place, word in enumerate(self.words):
            if word in _CODE or word in _FILLERS:
                heads.append(KeyName(self.words[:place] or self.words[1:2]).subject)
        return [head for head in dict.fromkeys(heads) if head]


def table_names(names: Sequence[str], columns: Iterable[KeyName]) -> list[Words]:
    """Without what only says where a table lives, such as `dim_` or a prefix that they all have."""
    layers = _LAYERS - {column.subject[0] for column in columns if column.is_code and len(column.subject) == 1}
    split = [
        tuple(word for word in KeyName(words).subject if word not in layers) or words for words in map(_split, names)
    ]
    while len(split) > 2 and all(len(words) > 1 and words[0] == split[0][0] for words in split):
        split = [words[1:] for words in split]
    return split


def column_names(names: Sequence[str]) -> list[KeyName]:
    """Without a short prefix that nearly all have, such as the `o_` of `o_custkey`."""
    split = [_split(name) for name in names]
    [(prefix, count)] = Counter(words[0] if len(words) > 1 else "" for words in split).most_common(1)
    has_prefix = 0 < len(prefix) <= 3 and prefix not in _CODE and count >= max(2, 0.8 * len(names))
    return [KeyName(words[1:] if has_prefix and words[0:1] == (prefix,) else words) for words in split]


@lru_cache(maxsize=2**16)
def likeness(column: KeyName, name: Words) -> Likeness:
    """How well a column's name matches that of a table, or the subject of a key."""
    subject = column.subject
    if not subject or not name:
        return Likeness.NONE
    if _is_inflection("".join(subject), "".join(name)):
        return Likeness.SAME
    endings = ["".join(head[start:]) for head in column.heads for start in range(len(head))]
    their_endings = ["".join(name[start:]) for start in range(len(name))]
    if any(_is_inflection(ending, their_endings[0]) for ending in endings):
        return Likeness.QUALIFIED
    if any(_is_inflection(endings[0], ending) for ending in their_endings):
        return Likeness.QUALIFIED
    if any(_is_short_for(ending, name) for ending in endings) or _is_short_for(their_endings[0], subject):
        return Likeness.SHORTENED
    if len(subject) == 1 and len(subject[0]) >= 4 and name[-1].startswith(subject[0]):
        return Likeness.SHORTENED
    ours, theirs = _without_ending(subject[-1]), _without_ending(name[-1])
    if ours != theirs and min(len(ours), len(theirs)) >= 4 and (ours.endswith(theirs) or theirs.endswith(ours)):
        return Likeness.SHORTENED  # a compound, such as `Lieferadresse`
    if _is_inflection(subject[-1], name[-1]) or any(subject[-1] in kind and name[-1] in kind for kind in _KINDS):
        return Likeness.KINDRED
    shares_word = any(_is_inflection(*pair) for pair in product(subject, name))
    return Likeness.SHARED_WORD if shares_word else Likeness.NONE


@lru_cache(maxsize=2**16)
def names_a_role(column: KeyName, table: Words, *, is_own_table: bool) -> bool:
    """Whether it names a part that a row of the table plays, as `manager` does for employees."""
    words = tuple(word for word in column.words if word not in _CODE)
    if not words or not table:
        return False
    endings = {words[-1], "".join(words[-2:]), *column.subject[-1:]}
    if is_own_table and not _SAME_TABLE.isdisjoint(words) and len(column.subject) == 1:
        return True
    if endings & _DESTINATIONS:
        return table[-1] in vocabulary.CUSTOMER | _ADDRESSES | vocabulary.PREMISES
    if endings & _ACTORS or (words[-1] == "by" and len(words) > 1) or words[-2:] == ("report", "to"):
        return table[-1] in vocabulary.STAFF | _PEOPLE or (is_own_table and table[-1] in vocabulary.CUSTOMER)
    return False


def names_a_known_thing(column: KeyName) -> bool:
    return any(word in kind for word in column.subject[-1:] for kind in (*_KINDS, vocabulary.DOCUMENT))


def is_initials(column: KeyName, table: Words) -> bool:
    """Whether a key is named as `pid` is in `products`."""
    initials = "".join(word[0] for word in table)
    return "".join(column.words) in {initials + code for code in ("id", "no", "nr", "key")}


def _split(name: str) -> Words:
    words: list[str] = []
    for word in map(_singular, ColumnName(re.sub("(?<=[a-z])ID", " ID ", name)).words):
        joined = None if word in _CODE or word in _NO_CODES else _JOINED_CODE.fullmatch(word)
        words += map(_singular, filter(None, joined.groups())) if joined else [word]
    return tuple(words)


def _is_inflection(one: str, other: str) -> bool:
    """Whether they differ at most in an ending, as `kunde` and `kunden` or `prodotto` and `prodotti` do."""
    return one == other or (min(len(one), len(other)) >= 4 and _without_ending(one) == _without_ending(other))


@lru_cache(maxsize=2**14)
def _without_ending(word: str) -> str:
    return re.sub("(?<=...)(en|ler|lar|[aeioyxаыия])$", "", word)


def _is_short_for(short: str, words: Words) -> bool:
    """Whether it starts the word, as `cust` does, or is some of its letters, as `dept` is. `tzone` shortens two."""
    if len(short) < 2 or short == "".join(words):
        return False
    if len(words) > 1:
        return _is_starts_of(short, words)
    letters = iter(words[0])
    is_contraction = len(short) <= 4 and short[0] == words[0][0] and len(re.findall("[aeiou]", short[1:])) <= 1
    return len(short) >= 3 and (words[0].startswith(short) or (is_contraction and all(c in letters for c in short)))


def _is_starts_of(text: str, words: Words) -> bool:
    if not words:
        return not text
    cuts = (cut for cut in range(1, len(text) + 1) if words[0].startswith(text[:cut]))
    return any(_is_starts_of(text[cut:], words[1:]) for cut in cuts)
