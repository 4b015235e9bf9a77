import pytest

from seshat_engine.changes.cost import PastedQuery, objections, review_queries
from seshat_engine.changes.sql_analysis import analyze, parse
from seshat_engine.pilot.data import later_orders
from seshat_engine.snapshot import temporary_snapshot

SENSITIVE = [("gold.people", "email")]


@pytest.mark.parametrize(
    ("sql", "sql_class"),
    [
        ("SELECT 'DELETE FROM t' -- DROP TABLE t", "read"),
        ("SELECT 1 UNION SELECT 2;", "read"),
        ("WITH gone AS (DELETE FROM t RETURNING *) SELECT count(*) FROM gone", "write"),
        ("SELECT * INTO copy FROM t", "write"),
        ("SELECT * FROM (SELECT * FROM t FOR UPDATE) held", "write"),
        ("SELECT 1; DROP TABLE t", "ddl"),
        ("GRANT SELECT ON t TO reader", "access"),
        ("EXPLAIN ANALYZE SELECT 1", "unknown"),
        ("SET work_mem = '1GB'", "unknown"),
    ],
)
def test_the_class_comes_from_the_whole_tree(sql, sql_class):
    assert analyze(parse(sql), ()).sql_class == sql_class


@pytest.mark.parametrize(
    ("sql", "is_read"),
    [
        ("SELECT count(*), city FROM gold.people GROUP BY city", False),
        ("WITH people AS (SELECT 1 AS email) SELECT email FROM people", False),
        ("SELECT 1 FROM t WHERE EXISTS (SELECT 1 FROM GOLD.People WHERE md5(EMAIL) = t.h)", True),
        ("WITH people AS (SELECT * FROM people) SELECT 1 FROM people", True),
        ("SELECT to_jsonb(p) FROM gold.people p", True),
        ("SELECT 1 FROM t JOIN gold.people USING (email)", True),
    ],
)
def test_a_sensitive_field_is_found_however_it_is_reached(sql, is_read):
    assert analyze(parse(sql), SENSITIVE).sensitive == (["gold.people.email"] if is_read else [])


def test_pasted_sql_is_planned_or_refused_and_never_run(warehouse, mended):
    causes = {
        "WITH gone AS (DELETE FROM gold.fct_orders RETURNING 1) SELECT * FROM gone": "class is write",
        "SELECT 1; SELECT 2": "several statements",
        "SELECT next_invoice()": "next_invoice",
        "SELECT * FROM gold.elsewhere WHERE name = 'Zanzibar'": "undefined table",
        "SELECT 'Zanzibar' FROM (": "cannot be read",
        # Running this would divide by zero.
        "SELECT 1 / (quantity - quantity) FROM gold.fct_orders WHERE channel LIKE '%e%'": "",
    }
    pasted = [PastedQuery(name="Query", sql=sql) for sql in causes]
    with temporary_snapshot(later_orders(())) as snapshot:
        reviews = review_queries(warehouse.owner, mended.release.drafts, snapshot, pasted, ())[-len(causes) :]
    for review, cause in zip(reviews, causes.values(), strict=True):
        found = " ".join(objections(review, mended.all_answers.ceiling))
        assert cause in found
        assert bool(found) == bool(cause)
        assert "Zanzibar" not in review.model_dump_json()
