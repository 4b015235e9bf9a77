"""Keys, near-keys and duplicate rows."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import inf, prod

import numpy as np

from seshat_engine.errors import InputError
from seshat_engine.profile.coded import BLANK, CodedColumn, Ints, Mask, read_coded
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.model import KeyProof, NearKey
from seshat_engine.progress import Progress
from seshat_engine.snapshot import SnapshotFile

_MOST_KEYS = 20
_COUNTEREXAMPLES = 256  # pairs of rows kept from one failed proof
_POOL = {2: 150, 3: 40}  # per size of key, how many of the likeliest columns are combined
_MOST_PROOFS = 1_000
_FIRST_LOOK = 30_000
_NEARLY_UNIQUE = 0.05
_NEAR_POOL, _MOST_NEAR_KEYS, _MOST_NEAR_PROOFS = 8, 5, 8


def prove_key(snapshot: SnapshotFile, names: Sequence[str]) -> KeyProof:
    return key_proof([read_coded(snapshot, position) for position in key_positions(snapshot, names)])


def key_positions(snapshot: SnapshotFile, names: Sequence[str]) -> list[int]:
    """The positions of the named columns. Letter case is ignored where that is unambiguous."""
    positions = []
    for name in names:
        alike = [known for known in snapshot.positions if known.casefold() == name.strip().casefold()]
        if name not in alike and len(alike) > 1:
            raise InputError(f"The key column {name!r} could be {' or '.join(map(repr, alike))}. Spell it exactly.")
        if name not in snapshot.positions and not alike:
            known = ", ".join(list(snapshot.positions)[:30])
            raise InputError(f"The key names {name!r}, which is not a column. Columns include: {known}.")
        positions.append(snapshot.positions[name if name in snapshot.positions else alike[0]])
        if not snapshot.info.columns[positions[-1]].readable:
            raise InputError(f"The key column {name!r} cannot be read. Ask for SELECT on it.")
    if not positions:
        raise InputError("A key needs at least one column.")
    return list(dict.fromkeys(positions))


def key_proof(parts: Sequence[CodedColumn]) -> KeyProof:
    """Tests a key as the kit does: values are compared untrimmed, and NULL counts only in a composite key."""
    total = len(parts[0].codes)
    distinct = _count_distinct(combine_codes([part.raw_codes for part in parts]))
    if len(parts) == 1:
        distinct -= bool(parts[0].raw_counts[0])
    missing = int(np.logical_or.reduce([part.is_missing[part.raw_codes] for part in parts]).sum())
    is_unique = total > 0 and distinct == total and not missing
    survives_trim = is_unique and not any(part.counts[BLANK] for part in parts)
    if survives_trim and any(part.codes is not part.raw_codes for part in parts):
        survives_trim = _count_distinct(combine_codes([part.codes for part in parts])) == total
    return KeyProof(
        columns=[part.source.name for part in parts],
        total=total,
        distinct_pk=distinct,
        null_pk=missing,
        is_unique=is_unique,
        is_unique_after_trim=survives_trim,
    )


def combine_codes(columns: Sequence[Ints]) -> Ints:
    """One integer per row, equal exactly where the rows are equal."""
    combined, size = np.zeros(len(columns[0]), np.int64), 1
    for codes in columns:
        width = int(codes.max(initial=0)) + 1
        if size * width >= 2**63:
            distinct, combined = np.unique(combined, return_inverse=True)
            size = len(distinct)
        combined *= width
        combined += codes
        size *= width
    return combined


def repeated(combined: Ints) -> Mask:
    """Per row: another row is equal to it."""
    ordered = np.sort(combined)
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeats):
        return np.zeros(len(combined), bool)
    found: Mask = repeats.take(np.searchsorted(repeats, combined), mode="clip") == combined
    return found


def duplicates(columns: Sequence[CodedColumn]) -> tuple[Ints, Ints]:
    """The rows that have an exact duplicate, and for each a group number that its duplicates share."""
    remaining = sorted(columns, key=lambda column: -len(column.raw_values))
    rows: Ints = np.arange(len(columns[0].codes))
    group: Ints = np.zeros(len(rows), np.int64)
    while remaining and len(rows):  # the most varied columns rule out nearly every row, so the rest cost little
        group = combine_codes([group, *(column.raw_codes[rows] for column in remaining[:3])])
        twins = repeated(group)
        rows, group, remaining = rows[twins], np.unique(group[twins], return_inverse=True)[1], remaining[3:]
    return rows, group


def count_duplicates(columns: Sequence[CodedColumn]) -> int:
    rows, group = duplicates(columns)
    return len(rows) - _count_distinct(group)


def find_keys(
    columns: Sequence[MeasuredColumn], row_count: int, progress: Progress
) -> tuple[list[list[MeasuredColumn]], bool]:
    """Minimal keys of the cleaned values, the likeliest grain first, and whether every set was tried."""
    filled = [one for one in columns if not one.coded.counts[BLANK] and (len(one.coded.values) > 2 or row_count == 1)]
    filled.sort(key=lambda column: (column.key_cost, -len(column.coded.values)))
    single = {column for column in filled if column.coded.counts.max() == 1}
    others = [column for column in filled if column not in single]
    search = _KeySearch(others[: max(_POOL.values())], row_count, progress)
    keys: list[Sequence[MeasuredColumn]] = [(column,) for column in single]
    keys = sorted(keys, key=_rank)[:_MOST_KEYS]
    is_complete = len(others) <= min(_POOL.values())
    for size, limit in _POOL.items():
        for candidate in sorted(filter(search.may_be_key, combinations(others[:limit], size)), key=_rank):
            if search.proofs >= _MOST_PROOFS or (len(keys) >= _MOST_KEYS and _rank(candidate) > _rank(keys[-1])):
                is_complete = False
                break
            if search.is_minimal_key(candidate):
                keys = sorted([*keys, candidate], key=_rank)[:_MOST_KEYS]
    return [_in_table_order(key) for key in keys], is_complete


def find_near_keys(
    columns: Sequence[MeasuredColumn], keys: list[list[MeasuredColumn]], row_count: int
) -> list[NearKey]:
    """Ids, alone or together, that would be a key but for a few rows."""
    allowed = max(1, int(_NEARLY_UNIQUE * row_count)) if row_count > 3 else 0
    found: list[NearKey] = []
    settled, proofs, likeliest = [set(key) for key in keys], 0, inf
    for candidate in _near_candidates(columns, row_count, allowed, 2 if keys and _is_natural(keys[0]) else 3):
        # Once a likelier near-key is found, others (such as a product and a date that seldom repeat) are coincidence.
        if any(key <= set(candidate) for key in settled) or _rank(candidate)[0] > likeliest:
            continue
        if _surplus(candidate, _FIRST_LOOK) > max(1, 2 * _NEARLY_UNIQUE * min(row_count, _FIRST_LOOK)):
            continue
        surplus, proofs = _surplus(candidate, row_count), proofs + 1
        missing = int(np.logical_or.reduce([column.coded.codes == BLANK for column in candidate]).sum())
        if 0 < max(surplus, missing) <= allowed:
            names = [column.name for column in _in_table_order(candidate)]
            found.append(NearKey(columns=names, surplus_rows=surplus, missing=missing))
            settled.append(set(candidate))
            likeliest = _rank(candidate)[0]
        if len(found) == _MOST_NEAR_KEYS or proofs * row_count >= _MOST_NEAR_PROOFS * max(row_count, 500_000):
            break
    return found


class _KeySearch:
    """Tests keys. Two rows that refute one key refute most others, so such pairs are kept, as a bit per column."""

    def __init__(self, columns: Sequence[MeasuredColumn], row_count: int, progress: Progress) -> None:
        self._row_count, self._progress = row_count, progress
        self._agreements = dict.fromkeys(columns, 0)
        self._proved: set[frozenset[MeasuredColumn]] = set()
        self.proofs = 0

    def may_be_key(self, candidate: Sequence[MeasuredColumn]) -> bool:
        shared = -1
        for column in candidate:
            shared &= self._agreements[column]
        return not shared and prod(len(column.coded.values) - 1 for column in candidate) >= self._row_count

    def is_minimal_key(self, candidate: Sequence[MeasuredColumn]) -> bool:
        smaller = combinations(candidate, len(candidate) - 1) if len(candidate) > 2 else ()
        return self.may_be_key(candidate) and not any(map(self._is_key, smaller)) and self._is_key(candidate)

    def _is_key(self, candidate: Sequence[MeasuredColumn]) -> bool:
        if frozenset(candidate) in self._proved:
            return True
        if not self.may_be_key(candidate):
            return False
        self._progress.report("Finding keys")
        self.proofs += 1
        for rows in sorted({min(_FIRST_LOOK, self._row_count), self._row_count}):
            combined = combine_codes([column.coded.codes[:rows] for column in candidate])
            ordered = np.sort(combined)
            repeats = ordered[1:][ordered[1:] == ordered[:-1]]
            if len(repeats):
                self._keep_counterexamples(combined, repeats[:: -(-len(repeats) // _COUNTEREXAMPLES)])
                return False
        self._proved.add(frozenset(candidate))
        return True

    def _keep_counterexamples(self, combined: Ints, repeats: Ints) -> None:
        # A lookup table of remainders quickly narrows the search for the few rows that hold these values.
        sieve = np.zeros(65_521, bool)
        sieve[repeats % len(sieve)] = True
        rows = np.flatnonzero(sieve.take(combined % len(sieve)))
        rows = rows[np.argsort(combined[rows], kind="stable")]
        pairs = np.flatnonzero(combined[rows[1:]] == combined[rows[:-1]])
        pairs = pairs[:: -(-len(pairs) // _COUNTEREXAMPLES)]
        first, second = rows[pairs], rows[pairs + 1]
        for column, bits in self._agreements.items():
            agree = column.coded.codes.take(first) == column.coded.codes.take(second)
            self._agreements[column] = bits << _COUNTEREXAMPLES | int.from_bytes(np.packbits(agree).tobytes())


def _near_candidates(
    columns: Sequence[MeasuredColumn], rows: int, allowed: int, largest: int
) -> Iterator[Sequence[MeasuredColumn]]:
    usable = [
        column
        for column in columns
        if column.role in ("identifier", "date")
        and column.coded.counts[BLANK] <= allowed
        and column.coded.real_count > 1
    ]
    pool = sorted(usable, key=lambda column: (column.key_cost, -len(column.coded.values)))[:_NEAR_POOL]
    for size in range(1, largest + 1):
        for candidate in sorted(combinations(pool, size), key=_rank):
            has_id = any(column.role == "identifier" for column in candidate)
            if has_id and prod(len(column.coded.values) for column in candidate) >= rows - allowed:
                yield candidate


def _surplus(candidate: Sequence[MeasuredColumn], rows: int) -> int:
    combined = combine_codes([column.coded.codes[:rows] for column in candidate])
    return len(combined) - _count_distinct(combined)


def _count_distinct(combined: Ints) -> int:
    combined.sort()  # in place, as no caller needs the order again
    return int(np.count_nonzero(combined[1:] != combined[:-1])) + bool(len(combined))


def _rank(key: Sequence[MeasuredColumn]) -> tuple[int, int, list[int]]:
    return sum(column.key_cost for column in key), len(key), sorted(column.position for column in key)


def _is_natural(key: Sequence[MeasuredColumn]) -> bool:
    return all(column.role in ("identifier", "date") for column in key)


def _in_table_order(key: Sequence[MeasuredColumn]) -> list[MeasuredColumn]:
    return sorted(key, key=lambda column: column.position)
