import random
from collections import Counter, defaultdict
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery, find_rows
from seshat_engine.dryrun.rows import ColumnPair, sample_rows
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.plan import resolve
from seshat_engine.maps.types import format_value
from tests.examples import SLOW, examples
from tests.seshat_engine.dryrun.derived_maps import HEADER, random_map, random_rows
from tests.seshat_engine.dryrun.derived_reference import TableReading
from tests.seshat_engine.dryrun.maps import build_map, keep
from tests.seshat_engine.sources import snapshot_of

NOTES = {"cast_failure": "failed", "lossy_cast": "lossy", "amount_not_repeated": "differs"}


def expected_blockers(expected):
    cells = [expected.cells(at) for at in expected.survivors]
    names = [*expected.kept, *expected.derived]
    found = {
        (code, name, sum(note in row[name].notes for row in cells)) for code, note in NOTES.items() for name in names
    }
    for one in expected.plain["row_filters"]:
        if "keep_latest" in one:
            unordered, tied = expected.unordered_and_tied(one["keep_latest"])
            found.add(("cast_failure", one["id"], unordered) if unordered else ("latest_is_tied", one["id"], tied))
    return {one for one in found if one[2]}


@examples(few=12, many=200, **SLOW)
@given(seed=st.integers())
def test_derived_columns_and_latest_rows_agree_with_a_plain_reading(tmp_path, seed):
    dice = random.Random(seed)
    plain, rows = random_map(dice), random_rows(dice)
    snapshot, source_map = snapshot_of(tmp_path, HEADER, rows), SourceMap.from_plain(plain)
    outcome, expected = dry_run(snapshot, source_map), TableReading(HEADER, rows, plain)

    names = [*expected.kept, *expected.derived]
    with silver_relation(snapshot, source_map, columns=names) as silver:
        found = silver.to_arrow_table().to_pylist()
    assert found == [{name: cell.value for name, cell in expected.cells(at).items()} for at in expected.survivors]
    matched = Counter(name for at in expected.everyone for name in expected.dropped_by(at))
    assert {one.id: one.matched for one in outcome.filters if one.matched} == matched

    blockers = [one for one in outcome.blockers if one.code != "key_not_unique"]
    assert {(one.code, one.silver_name or one.filter_id, one.rows) for one in blockers} == expected_blockers(expected)
    plan, _ = resolve(source_map, HEADER)
    with evaluating(snapshot) as data:
        for blocker in blockers:
            assert len(find_rows(data, plan, RowQuery.behind(blocker, outcome))) == blocker.rows

    # A page cleans only the rows that it shows, though a share depends on the others.
    by_number = dict(zip(expected.survivors, found, strict=True))
    derived = [ColumnPair(None, name) for name in expected.derived]
    for row in sample_rows(snapshot, source_map, masked=(), limit=6, only=derived).rows:
        shown = row.after and {name: row.after[name] for name in expected.derived}
        whole = by_number.get(row.number - 1)
        assert shown == (
            whole
            and {name: whole[name] if whole[name] is None else format_value(whole[name]) for name in expected.derived}
        )


@examples(few=10, many=200, **SLOW)
@given(
    orders=st.lists(
        st.tuples(st.integers(-(10**17), 10**17), st.lists(st.integers(-5, 10**9), min_size=1, max_size=7)), max_size=6
    )
)
def test_shares_add_up_to_the_cent_and_none_is_a_cent_from_its_exact_part(tmp_path, orders):
    rows = [
        (f"{order}.{line}", str(order), f"{cents}e-2", str(weight))
        for order, (cents, weights) in enumerate(orders)
        for line, weight in enumerate(weights)
    ]
    columns = [keep("id"), keep("basket"), keep("fee", "numeric(20,2)"), keep("qty", "bigint")]
    share = {"name": "share", "type": "numeric(38,2)", "allocate": {"amount": "fee", "per": ["basket"], "by": "qty"}}
    snapshot = snapshot_of(tmp_path, ["id", "basket", "fee", "qty"], rows)
    shares = defaultdict(list)
    with silver_relation(snapshot, build_map(columns, derived=[share]), columns=["basket", "share"]) as silver:
        for order, value in silver.fetchall():
            shares[int(order)].append(Fraction(value) * 100)
    for order, (cents, weights) in enumerate(orders):
        weights = weights if sum(weights) else [1] * len(weights)
        assert sum(shares[order]) == cents
        assert all(
            abs(one - Fraction(cents * weight, sum(weights))) <= 1
            for one, weight in zip(shares[order], weights, strict=True)
        )
