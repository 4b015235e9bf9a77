"""Derived columns that build on each other, and the latest row: the dry run and PostgreSQL must agree."""

import random
from collections import Counter

import numpy as np
import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seshat_engine import json_text
from seshat_engine.dryrun.counts import filters_of
from seshat_engine.dryrun.evaluator import evaluating
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.dryrun.queries import RowQuery, find_rows
from seshat_engine.dryrun.silver import silver_relation
from seshat_engine.dryrun.vectors import Mark
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.outcome import Outcome
from seshat_engine.maps.plan import resolve
from seshat_engine.sql import texts
from seshat_engine.sql.dialects import ReadOnlyDialect, SqlDialect
from seshat_engine.sql.quoting import idents
from seshat_engine.sql.reconciliation.live import reconcile
from seshat_engine.sql.reconciliation.model import AmountTolerance
from seshat_engine.sql.silver import silver_parts
from tests.examples import SLOW, examples
from tests.seshat_engine.dryrun.derived_maps import HEADER, NOT_JSON, PAYLOADS, random_map, random_rows
from tests.seshat_engine.sources import snapshot_of
from tests.seshat_engine.sql.building import approved_on

UNTRIED = Outcome(source_rows=0, dropped_rows=0, silver_rows=0)


def without_blocking_rows(folder, rows, source_map, snapshot, outcome):
    """Starts from these rows' snapshot and outcome, and returns those of the rows that are left."""
    plan, _ = resolve(source_map, HEADER)
    while outcome.blockers:
        with evaluating(snapshot) as data:
            blocking = {at for one in outcome.blockers for at in find_rows(data, plan, RowQuery.behind(one, outcome))}
        rows = [row for at, row in enumerate(rows) if at not in blocking]
        snapshot = snapshot_of(folder, HEADER, rows)
        outcome = dry_run(snapshot, source_map)
    return snapshot, outcome


def check_every_row(database, snapshot, blueprint, source_map, outcome):
    """Each row's values, dropped or not, and whether it stays, goes or stops the build."""
    plan, _ = resolve(source_map, HEADER)
    parts = silver_parts(blueprint, ReadOnlyDialect())
    built = database.sql(f"SELECT {parts.is_kept}, {', '.join(parts.columns.values())} FROM {parts.relations}")
    if any(one.filter_id for one in outcome.blockers):
        assert any(row[0] is None for row in built)
        return
    with evaluating(snapshot) as data:
        stays, vectors = data.survivors(filters_of(plan)), [data.vector(column.rule) for column in plan.columns]
    misfits = np.any([one.rows(Mark.FAILED | Mark.LOSSY | Mark.COLLIDES) for one in vectors], axis=0)
    values = zip(*(one.take(np.flatnonzero(stays)).to_pylist() for one in vectors), strict=True)
    expected = Counter(
        (None if is_misfit else True, *row) for is_misfit, row in zip(misfits[stays], values, strict=True)
    )
    assert Counter(row for row in built if row[0] is not False) == expected


@pytest.mark.hypothesis
def test_random_maps_give_the_same_rows_and_refuse_the_same_ones(database, tmp_path):
    compared = []

    @examples(few=6, many=60, **SLOW)
    @given(seed=st.integers())
    def compare(seed):
        dice = random.Random(seed)
        plain, rows = random_map(dice), random_rows(dice, 80)
        source_map, dirty = SourceMap.from_plain(plain), snapshot_of(tmp_path, HEADER, rows)
        database.sql("DROP SCHEMA IF EXISTS silver, gold CASCADE")
        case = approved_on(dirty, plain, outcome=UNTRIED)
        database.land(case)
        drafts, outcome = case.drafts(), dry_run(dirty, source_map)
        check_every_row(database, dirty, drafts.blueprint, source_map, outcome)
        if any(one.code != "key_not_unique" for one in outcome.blockers):
            with pytest.raises(psycopg.errors.RaiseException):
                database.sql(drafts.silver_sql)

        snapshot, outcome = without_blocking_rows(tmp_path, rows, source_map, dirty, outcome)
        blueprint = database.deploy(approved_on(snapshot, plain, outcome=outcome)).blueprint
        assert database.types_of("silver.sales") == {name: str(kind) for name, kind in blueprint.silver.columns.items()}
        with silver_relation(snapshot, source_map) as silver:
            assert Counter(database.sql(f"SELECT {idents(silver.columns)} FROM silver.sales")) == Counter(
                silver.fetchall()
            )
        found = reconcile(database.url, blueprint, AmountTolerance(), snapshot=snapshot)
        assert len(found.gaps) == (0 if blueprint.outcome.silver_rows else 1), found.gaps
        compared.append(blueprint.outcome.silver_rows)

    compare()
    assert sum(compared) > 20


@pytest.mark.hypothesis
@pytest.mark.parametrize("dialect", [SqlDialect(), ReadOnlyDialect()])
def test_both_engines_take_the_same_texts_for_json(database, dialect):
    pieces = [*'{}[]:,"\\ \n-.eE+01', "true", "null", '"a"', "\\u00e9", "\\ud83d", "\\ude00", "\\u0000", "\x01", "\x02"]

    @examples(few=3, many=60, **SLOW)
    @given(seed=st.integers())
    def compare(seed):
        dice, tried = random.Random(seed), [*PAYLOADS, *NOT_JSON]
        for text in dice.choices(PAYLOADS, k=400):
            at = dice.randrange(len(text) + 1)
            tried.append(
                text[:at] + "".join(dice.choices(pieces, k=dice.randint(0, 2))) + text[at + dice.randint(0, 2) :]
            )
        parsed = texts.parsed(dialect, "one").replace("%", "%%")
        for definition in dialect.definitions:
            database.sql(definition)
        query = f"SELECT one, {parsed} IS NOT NULL, ({parsed} -> 'a')::text FROM unnest(%s::text[]) AS one"
        for text, is_json, _ in database.session.execute(query, [tried]):
            assert is_json == parses(text), text

    compare()


def parses(text):
    try:
        json_text.parse(text)
    except ValueError:
        return False
    return True
