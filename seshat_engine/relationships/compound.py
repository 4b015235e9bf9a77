"""Proposes relationships on keys of several columns, and on the keys of dated tables such as a price list."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from math import prod

from seshat_engine.profile import vocabulary
from seshat_engine.profile.keys import combine_codes, repeated
from seshat_engine.relationships.columns import Standing, TableColumn
from seshat_engine.relationships.evidence import Proposal, best_overlap, name_reason
from seshat_engine.relationships.names import KeyName, Likeness, likeness, names_a_role
from seshat_engine.relationships.proof import ColumnReader

_KEYS_TRIED, _PAIRINGS_TRIED = 6, 24
_IN_FORCE = frozenset({"valid", "effective", "eff", "asof", "gultig", "valable", "vigencia", "geldig"})
_START = frozenset({"from", "start", "since", "begin", "ab", "desde", "debut", "inicio"})
_END = frozenset({"to", "until", "end", "thru", "through", "bis", "hasta", "fin"})
_LISTS = vocabulary.PRICE | {"rate", "fx", "exchange", "tariff", "cost", "kurs", "wechselkurse", "preise", "taux"}


def composite_proposals(tables: Sequence[Sequence[TableColumn]]) -> Iterator[Proposal]:
    for parent in tables:
        for rank, key in enumerate(islice(_composite_keys(parent), _KEYS_TRIED)):
            for child in tables:
                yield from _pairings(child, key, -0.1 * rank)
        # The first two columns may be the key even where one of them happens to be unique alone.
        names = {column.profile.name for column in parent[:2]}
        if len(names) == 2 and any(set(key) <= names for key in parent[0].table.profile.keys):
            for child in tables:
                yield from _whole_copies(child, tuple(parent[:2]))


def _whole_copies(child: Sequence[TableColumn], key: tuple[TableColumn, ...]) -> Iterator[Proposal]:
    """Columns that have the names of the key's parts under one prefix: `unit_maker` and `unit_code`."""
    if not key[0].surplus_rows:  # then the second column is only an attribute
        return
    by_words = {column.name.words: column for column in child}
    size = len(key[0].name.words)
    for prefix in [words[:-size] for words in by_words if len(words) > size > 0 and words[-size:] == key[0].name.words]:
        columns = tuple(by_words[words] for part in key if (words := prefix + part.name.words) in by_words)
        if len(set(columns)) == len(key) and all(overlaps := [*map(best_overlap, columns, key)]):
            alike = likeness(KeyName(prefix), key[0].table_words)
            if alike >= Likeness.KINDRED or (overlaps[-1] and overlaps[-1].chance_of_gaps <= 1e-4):
                reason = f"They are named like the first columns of {key[0].table.name}."
                weight = Likeness.SAME + alike + sum(one.share + one.coverage for one in overlaps if one)
                yield Proposal(columns, key, Likeness.QUALIFIED, weight, (reason,), is_whole_copy=True)


def dated_proposals(tables: Sequence[Sequence[TableColumn]], read: ColumnReader) -> Iterator[Proposal]:
    keys = [_dated_key(columns, read) for columns in tables]
    for key in filter(None, keys):
        for child, own_key in zip(tables, keys, strict=True):
            for found in _pairings(child, key, 0):
                is_entity = all(column.standing == Standing.OWN for column in found.columns)
                if found.columns != own_key and not is_entity and child[0].table is not key[0].table:
                    yield found


def _composite_keys(columns: Sequence[TableColumn]) -> Iterator[tuple[TableColumn, ...]]:
    """Those of the profile's keys that are not unique by accident."""
    if not columns:
        return
    profile, by_name = columns[0].table.profile, {column.profile.name: column for column in columns}
    listed = [*((names, 0) for names in profile.keys), *((key.columns, key.surplus_rows) for key in profile.near_keys)]
    repeats = {tuple(by_name[name] for name in names): rows for names, rows in listed if set(names) <= set(by_name)}
    leading = [key for key in repeats if max(map(columns.index, key)) < len(key)]
    has_id = max(map(len, leading), default=0) == 1
    for key, seen in repeats.items():
        if len(key) > 1 and all(columns.index(part) <= len(key) + 1 or part.is_id or part.is_date for part in key):
            by_chance = key[0].filled_rows ** 2 / 2 / prod(part.texts.distinct for part in key)
            is_natural = has_id and any(part.is_named_after_table for part in key)
            if key in leading or is_natural or by_chance > 5 + 10 * seen or not (leading or seen):
                yield key


def _dated_key(columns: Sequence[TableColumn], read: ColumnReader) -> tuple[TableColumn, ...]:
    """The columns that repeat, and are unique with the date from which a row holds."""
    start = next((column for column in columns if column.is_date and _starts_validity(column, columns)), None)
    if not start:
        return ()
    others = [column for column in columns if not column.is_date and column.surplus_rows]
    parts = [column for place, column in enumerate(others) if column.is_id or place < 2][:4]
    parts.sort(key=lambda column: not column.is_named_after_table)
    for key in [*combinations(parts, 1), *combinations(parts, 2)]:
        codes = [read(column.table, column.profile.name).coded.codes for column in (*key, start)]
        if repeated(combine_codes(codes[:-1])).any() and not repeated(combine_codes(codes)).any():
            return key
    return ()


def _starts_validity(date: TableColumn, columns: Sequence[TableColumn]) -> bool:
    if date.heading.says(_END):
        return False
    if date.heading.says(_IN_FORCE) or not _LISTS.isdisjoint(date.table_words):
        return True
    # The start of a contract or a trip dates no other thing, and such a table has an id of its own.
    is_versioned = any(column.is_id and column.is_named_after_table and column.surplus_rows for column in columns)
    return date.heading.says(_START) and (is_versioned or all(one.standing < Standing.LEADING for one in columns))


def _pairings(child: Sequence[TableColumn], key: tuple[TableColumn, ...], weight: float) -> Iterator[Proposal]:
    """The ways to give each part of the key a column that is named like it."""
    choices = []
    for part in key:
        alike = [(column, _part_likeness(column, part)) for column in child]
        fitting = [one for one in alike if one[1] >= Likeness.ROLE and best_overlap(one[0], part)]
        choices.append(sorted(fitting, key=lambda one: -one[1]))
        if not choices[-1]:
            return
    pairings = (one for one in product(*(choice[:8] for choice in choices)) if _is_one_role(one, key))
    for pairing in islice(pairings, _PAIRINGS_TRIED):
        columns = tuple(column for column, _ in pairing)
        if len(set(columns)) == len(key) and columns != key:
            reasons = (name_reason(column, part, alike) for (column, alike), part in zip(pairing, key, strict=True))
            names_table = sum(likeness(column.name, key[0].table_words) for column in columns)
            total = (sum(alike for _, alike in pairing) + 0.5 * names_table) / len(key) + weight
            yield Proposal(columns, key, min(alike for _, alike in pairing), total, tuple(reasons))


def _part_likeness(column: TableColumn, part: TableColumn) -> Likeness:
    if column.is_date != part.is_date and not (column.texts.is_numbers and part.texts.is_numbers):
        return Likeness.NONE
    words, theirs = column.name.words, part.name.words
    if column is part or (words == theirs and part.name.subject):
        return Likeness.SAME
    alike = likeness(column.name, part.name.subject)
    if theirs and words[-len(theirs) :] == theirs:  # `region_code` for the `code` of `regions`
        before = KeyName(words[: -len(theirs)])
        alike = max(alike, likeness(before, part.table_words))
    if part.is_named_after_table or not part.name.subject:
        is_role = names_a_role(column.name, part.table_words, is_own_table=column.table is part.table)
        alike = max(alike, likeness(column.name, part.table_words), Likeness.ROLE if is_role else Likeness.NONE)
    if column.is_date and part.is_date and set(part.name.subject) <= vocabulary.DATE | {*part.table_words}:
        alike = max(alike, Likeness.ROLE)
    return alike


def _is_one_role(pairing: Sequence[tuple[TableColumn, Likeness]], key: Sequence[TableColumn]) -> bool:
    """`ship_country` goes with `ship_region` or with `region`, but not with `bill_region`."""
    roles = {
        frozenset(column.name.subject) - {*part.name.subject}
        for (column, alike), part in zip(pairing, key, strict=True)
        if alike == Likeness.QUALIFIED
    }
    return len(roles - {frozenset()}) <= 1
