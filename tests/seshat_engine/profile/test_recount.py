"""The engine against a count made in plain Python."""

import random
from collections import Counter, defaultdict
from decimal import Decimal, localcontext
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine import snapshot
from seshat_engine.profile import coded, keys, parallel
from tests.examples import examples
from tests.seshat_engine.profile.tables import column_of, profile_of

CELLS = st.sampled_from([None, "", " ", "\t", "a", "a ", "\u00a0a", "A", "b", "é", "1", "2", "3", "N/A"])
FULL_CELLS = st.sampled_from(["a", "a ", "b", "c", "d"])
TABLES = st.tuples(st.integers(1, 5), st.sampled_from([CELLS, FULL_CELLS])).flatmap(
    lambda shape: st.lists(st.tuples(*[shape[1]] * shape[0]), min_size=1, max_size=25)
)


def clean(cell):
    return (cell or "").strip(" \t\r\n\u00a0")


def is_missing(cell):
    return not (cell or "").strip(" ")


def as_columns(rows):
    return {f"f{place}": column for place, column in enumerate(zip(*rows, strict=True))}


def minimal_keys(columns, rows):
    found = []
    for size in (1, 2, 3):
        for names in combinations(columns, size):
            tuples = set(zip(*(map(clean, columns[name]) for name in names), strict=True))
            if len(tuples) == rows and all(map(all, tuples)) and not any(key <= set(names) for key in found):
                found.append(frozenset(names))
    return set(found)


def dependency(left, right):
    groups = defaultdict(Counter)
    for one, other in zip(map(clean, left), map(clean, right), strict=True):
        if not {one, other} & {"", "N/A"}:
            groups[one][other] += 1
    to_change = sum(group.total() - max(group.values()) for group in groups.values())
    return sum(len(group) > 1 for group in groups.values()), len(groups), to_change


def check_dependencies(profile, columns):
    def real(column):
        return [value for value in map(clean, column) if value not in ("", "N/A")]

    expected = {
        (left, right): counts
        for left, right in permutations(columns, 2)
        if len(set(real(columns[left]))) < len(real(columns[left])) and len(set(real(columns[right]))) > 1
        if (counts := dependency(columns[left], columns[right]))[2] <= 0.05 * profile.row_count
    }
    assert expected == {
        (one.determinant, one.dependent): (one.violating_values, one.values_tested, one.rows_to_change)
        for one in profile.dependencies
    }


@examples(few=12, many=120)
@given(TABLES)
def test_counts_keys_dependencies_and_duplicates_match_a_recount(rows):
    columns = as_columns(rows)
    asked = list(columns)[:2]
    profile = profile_of(columns, pk=asked)
    for column in profile.columns:
        cells = columns[column.name]
        trimmed = {cell.strip(" ") for cell in cells if cell is not None}
        assert column.missing_count == sum(map(is_missing, cells))
        assert column.blank_count == sum(not clean(cell) for cell in cells)
        assert (column.distinct_cardinality, column.distinct_values) == (len(trimmed), len(trimmed - {""}))
        assert {one.value: one.count for one in column.values.top} == Counter(filter(None, map(clean, cells)))
    assert profile.duplicate_rows == len(rows) - len(set(rows))
    assert set(map(frozenset, profile.keys)) == minimal_keys(columns, len(rows))
    check_dependencies(profile, columns)
    parts = [row[:2] for row in rows]
    assert profile.pk.distinct_pk == len(set(parts) - {(None,)})
    assert profile.pk.null_pk == sum(any(map(is_missing, part)) for part in parts)
    cleaned = {tuple(map(clean, part)) for part in parts}
    assert profile.pk.is_unique_after_trim == (len(cleaned) == len(rows) and all(map(all, cleaned)))


@pytest.mark.parametrize("seed", range(3))
def test_samples_threads_row_groups_and_paging_change_no_count(seed, monkeypatch):
    monkeypatch.setattr(snapshot, "_GROUP_BYTES", 1)
    monkeypatch.setattr(parallel, "_FEWEST_ROWS", 0)
    monkeypatch.setattr(keys, "_FIRST_LOOK", 100)
    monkeypatch.setattr(coded, "_CELLS_IN_MEMORY", 0)
    draw, rows = random.Random(seed), range(6000)
    parent = [draw.randrange([8, 300, 2500][seed]) for _ in rows]
    columns = {
        "parent": parent,
        **{
            f"noisy{share}": [-1 - draw.randrange(9) if draw.random() < share / 1000 else p for p in parent]
            for share in (1, 47, 53, 120)
        },
        "holed": [draw.choice([p % 5, p % 5, None, "N/A"]) for p in parent],
        "block": [row // 40 for row in rows],
        "place": [row % 40 for row in rows],
        "late_twin": [*rows[:-1], 0],
    }
    columns = {name: [None if cell is None else str(cell) for cell in cells] for name, cells in columns.items()}
    profile = profile_of(columns)
    check_dependencies(profile, columns)
    assert set(map(frozenset, profile.keys)) == minimal_keys(columns, len(rows))


@examples(few=10, many=80)
@given(st.lists(st.decimals(-(10**24), 10**24, places=4), min_size=1, max_size=20), st.integers(1, 50))
def test_a_sum_is_exact(numbers, repeats):
    column = column_of("amount", [f"{number:f}" for number in numbers] * repeats)
    with localcontext(prec=60):
        assert column.sum == sum(numbers) * repeats
    assert (Decimal(column.values.minimum), Decimal(column.values.maximum)) == (min(numbers), max(numbers))
    assert column.negative_rows == sum(number < 0 for number in numbers) * repeats
    assert sum(one.count for one in column.values.histogram) + column.outlier_rows == len(numbers) * repeats
