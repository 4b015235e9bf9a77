"""Arithmetic that holds between columns. A sample finds the candidates; all rows give the counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, islice
from typing import Literal

import numpy as np

from seshat_engine.profile.coded import Floats, Ints, Mask, sample_rows
from seshat_engine.profile.columns import MeasuredColumn
from seshat_engine.profile.model import Identity
from seshat_engine.profile.parallel import WorkerPool

Kind = Literal["product", "sum", "net", "rate"]

MOST_COLUMNS = 60
_MOST_COLUMNS_FOR_NET = 24
_MOST_PROOFS = 60  # per kind
_TOLERANCE, _HOLDING = 0.01, 0.9
_SAMPLE, _HOLDING_IN_SAMPLE = 128, 0.72
_CHUNK = 65_536
_FORMULAS = {"product": "{} * {} = {}", "sum": "{} + {} = {}", "net": "{} - {} + {} = {}", "rate": "{} * {rate} = {}"}


@dataclass(frozen=True)
class _Candidate:
    kind: Kind
    columns: Sequence[MeasuredColumn]
    rate: Decimal | None = None


def find_identities(columns: Sequence[MeasuredColumn], workers: WorkerPool) -> tuple[list[Identity], bool]:
    """Returns the identities, and whether every numeric column was tried."""
    numbers = [
        one
        for one in columns
        if one.parsed and one.parsed.is_number and one.role not in ("identifier", "flag", "loader")
    ]
    pool = sorted(sorted(numbers, key=lambda one: not one.is_measure)[:MOST_COLUMNS], key=lambda one: one.position)
    if len(pool) < 2:
        return [], True
    rows = sample_rows(len(pool[0].coded.codes), 16 * _SAMPLE)
    sample = np.stack([_numbers(column, rows) for column in pool])
    sample = sample[:, np.argsort(np.isnan(sample).sum(axis=0), kind="stable")[:_SAMPLE]]  # the fullest rows
    searches = (
        _triples("product", pool, sample),
        _triples("sum", pool, sample),
        _nets(pool, sample),
        _rates(pool, sample),
    )
    candidates = [candidate for search in searches for candidate in islice(search, _MOST_PROOFS)]
    proved = list(filter(None, workers.map("Proving identities", _prove, candidates)))
    return [one for one in proved if not _follows_from_rounder_rates(one, proved)], len(pool) == len(numbers)


def breaking_rows(identity: Identity, columns: Sequence[MeasuredColumn]) -> Mask:
    terms = [_numbers(column, slice(None)) for column in columns]
    tested, holding = _evaluate(identity.kind, terms, identity.rate)
    return tested & ~holding


def _follows_from_rounder_rates(identity: Identity, proved: Sequence[Identity]) -> bool:
    """Whether a rate is a by-product of rounder ones, so no rule: tax at 0.19 of the net is 0.1597 of the gross."""
    if identity.rate is None or identity.rows_holding == identity.rows_tested:
        return False
    rounder = [one.columns for one in proved if one.rate and _digits(one.rate) < _digits(identity.rate)]
    first, second = ({name for pair in rounder if end in pair for name in pair} for end in identity.columns)
    return bool(first & second) or _is_share_of_a_total(identity.rate, identity.columns, proved)


def _is_share_of_a_total(rate: Decimal, columns: Sequence[str], proved: Sequence[Identity]) -> bool:
    """Spots such a by-product when no column holds the net: 0.08 of `gross - discount` is 0.074 of the total."""
    total, part = columns
    is_added = any(one.kind == "net" and one.columns[3] == total and part in one.columns[:3:2] for one in proved)
    if not is_added or _digits(rate) < 3 or not 0 < rate < 1:
        return False
    on_the_rest = round(rate / (1 - rate), _digits(rate) - 1)
    return round(on_the_rest / (1 + on_the_rest), _digits(rate)) == rate


def _digits(rate: Decimal) -> int:
    return len(f"{rate:f}".partition(".")[2])


def _numbers(column: MeasuredColumn, rows: Ints | slice) -> Floats:
    assert column.parsed
    return column.parsed.points.take(column.coded.codes[rows])


def _evaluate(kind: Kind, terms: Sequence[Floats], rate: Decimal | None = None) -> tuple[Mask, Mask]:
    if kind == "product":
        expected = terms[0] * terms[1]
    elif kind == "rate":
        expected = terms[0] * float(rate or 0)
    else:
        expected = terms[0] + terms[1] if kind == "sum" else terms[0] - terms[1] + terms[2]
    gap = np.abs(expected - terms[-1])
    # A gap of exactly one cent holds, so allow for what binary fractions add to it.
    slack = 1e-15 * (np.abs(terms[0]) + np.abs(terms[1]) + np.abs(terms[-1]) + 1)
    return ~np.isnan(gap), gap <= _TOLERANCE + slack


def _nontrivial_rows(kind: Kind, terms: Sequence[Floats]) -> Mask:
    """Rows that really test the formula: adding 0 or multiplying by 1 holds for any copy of a column."""
    nontrivial = np.abs(terms[-1]) > _TOLERANCE
    for term in terms[:-1]:
        nontrivial &= (np.abs(term) > _TOLERANCE) & (term != 1 if kind == "product" else True)
    return nontrivial


def _prove(candidate: _Candidate) -> Identity | None:
    totals, lone_gaps = np.zeros(4, np.int64), np.zeros(len(candidate.columns), np.int64)
    for start in range(0, len(candidate.columns[0].coded.codes), _CHUNK):
        terms = [_numbers(column, slice(start, start + _CHUNK)) for column in candidate.columns]
        tested, holding = _evaluate(candidate.kind, terms, candidate.rate)
        nontrivial = _nontrivial_rows(candidate.kind, terms)
        totals += [np.count_nonzero(rows) for rows in (tested, holding, nontrivial & tested, nontrivial & holding)]
        if not tested.all():
            gaps = np.isnan(terms)
            lone_gaps += np.count_nonzero(gaps & (gaps.sum(axis=0) == 1), axis=1)
    rows_tested, rows_holding, rows_nontrivial, nontrivial_holding = totals.tolist()
    if rows_holding < _HOLDING * rows_tested or nontrivial_holding * 2 <= rows_nontrivial:
        return None
    names = [column.name for column in candidate.columns]
    return Identity(
        formula=_FORMULAS[candidate.kind].format(*names, rate=candidate.rate),
        kind=candidate.kind,
        columns=names,
        rows_tested=rows_tested,
        rows_holding=rows_holding,
        rate=candidate.rate,
        lone_gaps=lone_gaps.tolist(),
    )


def _mostly_holds(tested: Mask, holding: Mask) -> Mask:
    count = holding.sum(axis=-1)
    mostly: Mask = (count > 0) & (count >= _HOLDING_IN_SAMPLE * tested.sum(axis=-1))
    return mostly


def _is_refuted(kind: Kind, terms: Sequence[Floats]) -> bool:
    """Whether the sample shows that the formula holds only on trivial rows, which saves a full proof."""
    tested, holding = _evaluate(kind, terms)
    nontrivial = _nontrivial_rows(kind, terms) & tested
    return bool(nontrivial.sum() >= 3 and not (nontrivial & holding).any())


def _triples(kind: Kind, pool: Sequence[MeasuredColumn], sample: Floats) -> Iterator[_Candidate]:
    for a in range(len(pool)):
        holds = _mostly_holds(*_evaluate(kind, [sample[a], sample[a + 1 :, None], sample]))
        for after, c in np.argwhere(holds).tolist():
            b = a + 1 + after
            if c not in (a, b) and not _is_refuted(kind, [sample[a], sample[b], sample[c]]):
                yield _Candidate(kind, [pool[a], pool[b], pool[c]])


def _nets(pool: Sequence[MeasuredColumn], sample: Floats) -> Iterator[_Candidate]:
    """Candidates for a - b + c = d, found as two pairs with equal sums. The rightmost of the four columns is d."""
    places = sorted(sorted(range(len(pool)), key=lambda place: pool[place].role != "money")[:_MOST_COLUMNS_FOR_NET])
    pairs = np.array(list(combinations(places, 2)))
    for b, d in pairs.tolist():
        others = pairs[(pairs[:, 1] < d) & (pairs != b).all(axis=1)]
        holds = _mostly_holds(*_evaluate("net", [sample[others[:, 0]], sample[b], sample[others[:, 1]], sample[d]]))
        for a, c in others[holds].tolist():
            cancels = any(np.array_equal(sample[one], sample[b], equal_nan=True) for one in (a, c)) and sample[b].any()
            if not cancels and not _is_refuted("net", [sample[a], sample[b], sample[c], sample[d]]):
                yield _Candidate("net", [pool[a], pool[b], pool[c], pool[d]])


def _rates(pool: Sequence[MeasuredColumn], sample: Floats) -> Iterator[_Candidate]:
    varied = [place for place, column in enumerate(pool) if column.coded.real_count >= 5]
    for pair in combinations(varied, 2):
        found = [(rate, a, b) for a, b in (pair, pair[::-1]) if (rate := _rate(sample[a], sample[b]))]
        if found:  # prefer "tax is 0.05 of the price" to "the price is 20 times the tax"
            rate, a, b = min(found, key=lambda one: abs(one[0]) > 2)
            yield _Candidate("rate", [pool[a], pool[b]], rate)


def _rate(base: Floats, result: Floats) -> Decimal | None:
    """The shortest rate that fits the sample best. It is read off the largest rows, where rounding matters least."""
    usable = np.flatnonzero((np.abs(base) > _TOLERANCE) & (np.abs(result) > 5 * _TOLERANCE))
    largest = usable[np.argsort(-np.abs(base[usable]))[:15]]
    if len(largest) < 5:
        return None
    ratios = np.sort(result[largest] / base[largest])
    ratio = ratios[len(ratios) // 2]
    if np.count_nonzero(np.abs(ratios - ratio) <= 0.1 * abs(ratio)) * 2 <= len(ratios):
        return None
    rates = [Decimal(f"{ratio:.{places}f}") for places in range(9)]
    outcomes = [_evaluate("rate", [base, result], rate) for rate in rates]
    best = int(np.argmax([holding.sum() for _, holding in outcomes]))
    # People set round rates. A long one, such as tax over the total with tax, only follows from another rule.
    is_round = best <= 4 or (best == 5 and rates[best].as_tuple().digits[-1] == 5)
    return rates[best] if is_round and rates[best] != 1 and _mostly_holds(*outcomes[best]) else None
