"""Plain Python, the evaluator and PostgreSQL must make the same rows of any wide table."""

from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine.dryrun import evaluator
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.dryrun.unpivoted import mapped_rows
from seshat_engine.maps.document import SourceMap
from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import AmountTolerance
from tests.examples import SLOW, examples
from tests.seshat_engine.dryrun.maps import keep, measure, plain_map, when
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import approved_on, named

HEADERS = ["Jan-24", "jan 24", "36", "März", "it's", 'a "b"', "{{ x }}", "gold.x", "select", "$$", "a\\b", "cell"]
BLANKS = [None, "", " ", "\t\u00a0\n"]
CELLS = [*BLANKS, "0", "1", " 1 ", "2.50", "-7", "1000.01"]


@st.composite
def wide_tables(draw):
    """A header, its rows, and a map that unpivots some columns, from anywhere and in any order."""
    listed = draw(st.lists(st.sampled_from(HEADERS), min_size=1, max_size=5, unique=True))
    header = draw(st.permutations(["Store", *listed]))
    cells = [st.sampled_from(["North", "South", " South"] if name == "Store" else CELLS) for name in header]
    name_to, value_to = draw(st.sampled_from([("Month", "Sales"), ("store", "Select"), ("Größe", "source")]))
    filters = {
        "copies": {"drop_duplicates": True},
        "small": [when(value_to, "less_than", value="1")],
        "first": [when(name_to, "one_of", values=listed[:1])],
    }
    chosen = draw(st.lists(st.sampled_from(sorted(filters)), unique=True))
    columns = [named(keep("Store"), "store"), named(keep(name_to), "heading"), named(measure(value_to), "amount")]
    numbered = {"name": "copy_no", "type": "integer", "derived_from": "Store", "generate": "occurrence"}
    key = ["store", "heading", "copy_no"]
    plain = plain_map(columns, key=key, filters=[filters[name] for name in chosen], derived=[numbered])
    plain["gold_star"]["degenerate_dimensions"].append("copy_no")
    plain["unpivot"] = {"columns": listed, "name_to": name_to, "value_to": value_to}
    return header, draw(st.lists(st.tuples(*cells), max_size=12)), plain, chosen


def in_plain_python(header, rows, listed, filters):
    """The unpivoted rows as they landed, and those that reach silver."""
    made = [
        (row[header.index("Store")], name, row[header.index(name)])
        for row in rows
        for name in listed
        if row[header.index(name)] not in BLANKS
    ]
    silver = [
        (store.strip(), name, Decimal(cell))
        for at, (store, name, cell) in enumerate(made)
        if not ("copies" in filters and made[at] in made[:at])
        and not ("small" in filters and Decimal(cell) < 1)
        and not ("first" in filters and name == listed[0])
    ]
    return made, silver


@pytest.mark.hypothesis
def test_the_evaluator_agrees_with_plain_python(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluator, "BATCH_ROWS", 7)

    @examples(few=12, many=120, **SLOW)
    @given(case=wide_tables())
    def compare(case):
        header, rows, plain, filters = case
        snapshot, source_map = snapshot_of(tmp_path, header, rows), SourceMap.from_plain(plain)
        listed = source_map.unpivot.columns
        made, silver = in_plain_python(header, rows, listed, filters)
        outcome = dry_run(snapshot, source_map)
        blanks = sum(row[header.index(name)] in BLANKS for row in rows for name in listed)
        assert outcome.blockers == []
        assert (outcome.source_rows, outcome.unpivot.blank_cells, outcome.unpivot.rows) == (
            len(rows),
            blanks,
            len(made),
        )
        assert (outcome.silver_rows, outcome.sums["amount"]) == (len(silver), sum(row[2] for row in silver))
        with silver_relation(snapshot, source_map, columns=["store", "heading", "amount"]) as relation:
            assert relation.fetchall() == silver
        view = mapped_rows(snapshot, source_map.unpivot)
        assert view.rows(range(len(made))[::-1], [0, 1, 2]) == [list(row) for row in made[::-1]]
        assert profile_snapshot(view) == profile_snapshot(snapshot_of(tmp_path, list(view.positions), made))

    compare()


@pytest.mark.hypothesis
def test_postgresql_agrees_with_plain_python(database, tmp_path):
    @examples(few=6, many=40, **SLOW)
    @given(case=wide_tables(), table=st.sampled_from([None, "bronze.Wide 24"]))
    def compare(case, table):
        header, rows, plain, filters = case
        made, silver = in_plain_python(header, rows, plain["unpivot"]["columns"], filters)
        approved = approved_on(snapshot_of(tmp_path, header, rows), plain, table=table)
        database.sql("DROP SCHEMA IF EXISTS silver, gold CASCADE")
        blueprint = database.deploy(approved).blueprint
        assert Counter(database.sql("SELECT store, heading, amount FROM silver.sales")) == Counter(silver)
        found = reconcile(database.url, blueprint, AmountTolerance(), snapshot=approved.snapshot)
        assert (found.limits, found.unpivot) == ([], blueprint.outcome.unpivot)
        assert found.gaps == [] or not silver, "with no row, nothing is shown to agree"
        assert sum(window.source for window in found.windows) == len(made)

    compare()
