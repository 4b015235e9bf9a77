"""Derives code and label pairs, hierarchies and business entities from the dependencies."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from seshat_engine.profile import vocabulary
from seshat_engine.profile.coded import BLANK
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.dependencies import pair_counts
from seshat_engine.profile.model import CodeLabel, Dependency, Entity, Hierarchy, NearCopy

Pair = tuple[MeasuredColumn, MeasuredColumn]

_MOST_HIERARCHIES = 10
_MOST_CODE_LABELS = 100


def named_pairs(columns: Sequence[MeasuredColumn]) -> list[Pair]:
    """Pairs each id or code column with its label column, judging by the two columns' names."""
    labels: defaultdict[tuple[frozenset[str], str], list[MeasuredColumn]] = defaultdict(list)
    for column in columns:
        if column.role == "label" and column.coded.real_count:
            labels[column.heading.subject, _digits(column)].append(column)
    pairs = []
    for code in columns:
        is_candidate = code.coded.real_count and not code.is_measure and code.role != "label"
        if is_candidate and code.heading.says(vocabulary.CODE):
            subject = code.heading.subject
            subjects = [subject]
            if (
                code.heading.says(vocabulary.GOODS) and subject <= vocabulary.GOODS
            ):  # StockCode goes with Description, SKU with Product
                subjects += [frozenset({word}) for word in sorted(vocabulary.GOODS)] + [frozenset()]
            found = next((labels[key] for one in subjects if (key := (one, _digits(code))) in labels), [])
            pairs += [(code, label) for label in found]
    return pairs


def find_code_labels(
    columns: Sequence[MeasuredColumn], named: list[Pair], dependencies: list[Dependency], copies: list[NearCopy]
) -> list[CodeLabel]:
    by_name = {column.name: column for column in columns}
    links = {(by_name[one.determinant], by_name[one.dependent]) for one in dependencies if one.notable}
    labelled = {label for _, label in named} | {by_name[copy.column] for copy in copies}
    unnamed = [
        (code, label)
        for code, label in links
        if (label, code) in links
        and label.role == "label"
        and label not in labelled
        and code.role in ("identifier", "label", "other")
        and not (code.parsed and code.parsed.step < 1)
        and (code.role != "label" or _length(code) < _length(label))
        and not any(one.heading.says(vocabulary.EMAIL, vocabulary.PHONE) for one in (code, label))
    ]
    unnamed.sort(key=lambda pair: (pair[0].position, pair[1].position))
    return [_code_label(code, label) for code, label in dict.fromkeys([*named, *unnamed][:_MOST_CODE_LABELS])]


def find_hierarchies(columns: Sequence[MeasuredColumn], dependencies: list[Dependency]) -> list[Hierarchy]:
    """Chains in which each level has fewer values than the last. Of two columns that are 1:1, one stands for both."""
    levels = {
        column.name: column
        for column in columns
        if column.role in ("identifier", "label")
        and column.profile.pii not in ("personal", "staff")
        and not column.heading.says(vocabulary.DOCUMENT)
    }
    links = {
        (one.determinant, one.dependent): one.violating_values
        for one in dependencies
        if one.notable and one.determinant in levels and one.dependent in levels
    }
    twins = {max(pair, key=lambda name: levels[name].position) for pair in links if pair[::-1] in links}
    size = {name: column.coded.real_count for name, column in levels.items()}
    parents: defaultdict[str, list[str]] = defaultdict(list)
    for child, parent in links:
        if not twins & {child, parent} and size[parent] < size[child]:
            parents[child].append(parent)
    chains: dict[str, list[str]] = {}
    for name in sorted(levels, key=size.__getitem__):
        chains[name] = [name, *max((chains[parent] for parent in parents[name]), key=len, default=[])]
    found: list[Hierarchy] = []
    for chain in sorted(chains.values(), key=len, reverse=True):
        if len(chain) > 1 and not any(chain[0] in one.levels for one in found) and len(found) < _MOST_HIERARCHIES:
            several = sum(links[pair] for pair in pairwise(chain))
            found.append(Hierarchy(levels=chain, children_with_several_parents=several))
    return found


def find_entities(columns: Sequence[MeasuredColumn]) -> list[Entity]:
    return [
        Entity(
            column=column.name,
            count=coded.real_count,
            mean_rows=round(coded.real_rows / coded.real_count, 2),
            max_rows=int(coded.counts.max(where=coded.is_real, initial=0)),
        )
        for column in columns
        if column.role == "identifier"
        and column.profile.pii != "personal"
        and not (column.heading.is_line_number or column.heading.says(vocabulary.POSTAL))
        and 1 < (coded := column.coded).real_count < coded.real_rows
    ]


def _code_label(code: MeasuredColumn, label: MeasuredColumn) -> CodeLabel:
    left, right = code.coded.real_codes(), label.coded.real_codes()
    both = (left != BLANK) & (right != BLANK)
    codes, labels, _ = pair_counts(left[both], right[both])
    labels_per_code, codes_per_label = np.bincount(codes), np.bincount(labels)
    alone = (labels_per_code[codes] == 1) & (codes_per_label[labels] == 1)
    tested = int(np.count_nonzero(labels_per_code))
    return CodeLabel(code=code.name, label=label.name, codes=tested, one_to_one_codes=int(alone.sum()))


def _digits(column: MeasuredColumn) -> str:
    return "".join(filter(str.isdigit, column.name))


def _length(column: MeasuredColumn) -> tuple[int, int]:
    return column.profile.max_length or 0, column.position
