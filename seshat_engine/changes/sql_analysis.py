"""What SQL would do, read from its whole syntax tree. Nothing here runs it."""

import logging
from collections.abc import Collection, Iterator
from typing import Literal, get_args

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.scope import traverse_scope

from seshat_engine.errors import InputError
from seshat_engine.record import Record

SqlClass = Literal["read", "write", "ddl", "access", "unknown"]  # the mildest first
MAX_CHARACTERS = 100_000

_CLASSES: dict[SqlClass, tuple[type[exp.Expr], ...]] = {
    "write": (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.TruncateTable, exp.Copy, exp.Into, exp.Lock),
    "ddl": (exp.Create, exp.Drop, exp.Alter, exp.Comment),
    "access": (exp.Grant, exp.Revoke),
    "unknown": (exp.Command,),
}
# Functions that sqlglot does not know and that have no side effects. Any other unknown function might have some.
_HARMLESS = frozenset(
    """age btrim cardinality every isfinite make_date num_nonnulls num_nulls octet_length regexp_match scale
    to_jsonb trim_scale jsonb_build_object json_build_object row_to_json row""".split()  # noqa: SIM905
)

# sqlglot logs the text of a statement that it cannot parse, and pasted SQL may hold anything.
logging.getLogger("sqlglot").setLevel(logging.CRITICAL)


class SqlAnalysis(Record):
    sql_class: SqlClass
    statements: int
    objects: list[str]
    sensitive: list[str]  # as schema.table.column
    unknown_functions: list[str]


def parse(sql: str, limit: int = MAX_CHARACTERS) -> list[exp.Expr]:
    if len(sql) > limit or "\0" in sql:
        raise InputError(f"Paste plain SQL of at most {limit:,} characters.")
    try:
        trees = [tree for tree in sqlglot.parse(sql, "postgres") if tree and not isinstance(tree, exp.Semicolon)]
    except (SqlglotError, RecursionError) as error:
        lines = [f" near line {one['line']}" for one in getattr(error, "errors", [])[:1]]
        raise InputError(f"This cannot be read as PostgreSQL{''.join(lines)}. Check its syntax.") from None
    if not trees:
        raise InputError("There is no statement to review. Paste one.")
    return [normalize_identifiers(tree, dialect="postgres") for tree in trees]


def analyze(trees: list[exp.Expr], sensitive: Collection[tuple[str, str]]) -> SqlAnalysis:
    """`sensitive` holds pairs of schema.table and column. In doubt, a field counts as read."""
    classes = {found for tree in trees for found in _classes(tree)}
    called = {node.name.lower() for tree in trees for node in tree.find_all(exp.Anonymous)}
    return SqlAnalysis(
        sql_class=max(classes, key=get_args(SqlClass).index, default="unknown"),
        statements=len(trees),
        objects=sorted({_label(table) for tree in trees for table in _tables(tree)}),
        sensitive=sorted({field for tree in trees for field in _sensitive(tree, sensitive)}),
        unknown_functions=sorted(called - _HARMLESS),
    )


def _classes(tree: exp.Expr) -> Iterator[SqlClass]:
    if isinstance(tree, exp.Query | exp.Values):
        yield "read"
    elif not any(isinstance(tree, kinds) for kinds in _CLASSES.values()):
        yield "unknown"
    yield from (name for name, kinds in _CLASSES.items() if tree.find(*kinds))


def _label(table: exp.Table) -> str:
    return f"{table.db}.{table.name}" if table.db else table.name


def _tables(tree: exp.Expr) -> list[exp.Table]:
    """Without the references to a CTE. A table that only shares the name of one, out of its scope, stays."""
    try:
        scopes = traverse_scope(tree)
    except SqlglotError:
        scopes = []
    ctes = {id(one) for scope in scopes for one in scope.tables if not one.db and one.name in scope.cte_sources}
    return [table for table in tree.find_all(exp.Table) if table.name and id(table) not in ctes]


def _sensitive(tree: exp.Expr, sensitive: Collection[tuple[str, str]]) -> Iterator[str]:
    names = {node.name for node in tree.find_all(exp.Identifier)}
    bare = {column.name for column in tree.find_all(exp.Column)}
    has_star = any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))
    is_natural = any(join.method == "NATURAL" for join in tree.find_all(exp.Join))
    for table in _tables(tree):
        # A table's own name gives its whole row, and a list of aliases hides which column is which.
        is_whole = has_star or is_natural or table.alias_or_name in bare or bool(table.alias_column_names)
        for dataset, column in sensitive:
            is_named = _label(table) in (dataset, dataset.partition(".")[2])
            if is_named and (is_whole or column in names or isinstance(tree, exp.Copy)):
                yield f"{dataset}.{column}"
