"""Runs transform tests through the silver draft."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from decimal import Decimal

from seshat_engine.errors import InputError
from seshat_engine.maps.types import SilverType
from seshat_engine.progress import SILENT, Progress
from seshat_engine.record import Record
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.dialects import ReadOnlyDialect, SqlDialect
from seshat_engine.sql.drafts import Drafts
from seshat_engine.sql.quoting import idents
from seshat_engine.sql.rehearsal import looked_up, receipts
from seshat_engine.sql.rehearsal.sandbox import Sandbox, sandbox
from seshat_engine.sql.silver import silver_parts
from seshat_engine.sql.transform_tests import Cells, TransformTest, cell_text, keyed_hash

# Fixed, so that rows numbered in the order of their hashes come out the same every time. It hashes only fixtures.
_HASH_KEY = "transform-tests"


class CaseResult(Record):
    name: str
    missing: list[Cells] = []  # expected, and not in silver
    unexpected: list[Cells] = []
    differences: list[str] = []
    problem: str = ""  # why no rows came out to compare
    receipt: receipts.RunReceipt

    @property
    def passed(self) -> bool:
        return self.receipt.passed


def run_tests(
    sandbox_url: str, drafts: Drafts, tests: Sequence[TransformTest], progress: Progress = SILENT
) -> list[CaseResult]:
    if not tests:
        return []
    with sandbox(sandbox_url, progress) as db:
        db.make_bronze(drafts.blueprint, _HASH_KEY)
        looked_up.make_empty(db, drafts.blueprint)
        results = []
        for done, test in enumerate(tests):
            progress.report("Running the tests", done, len(tests))
            results.append(_result(db, drafts, test))
        return results


def _result(db: Sandbox, drafts: Drafts, test: TransformTest) -> CaseResult:
    def receipt(expected: object, actual: object) -> receipts.RunReceipt:
        return receipts.issue("transform_test", drafts, test.fingerprint, db.version, expected, actual)

    types = drafts.blueprint.silver.columns
    try:
        wanted = test.expected_rows(drafts.blueprint)
        expected = _sort_rows([{name: _cell(value, types[name]) for name, value in row.items()} for row in wanted])
        actual = _sort_rows(_silver_rows(db, drafts, test))
    except InputError as problem:
        return CaseResult(name=test.name, problem=str(problem), receipt=receipt(test.expected, str(problem)))
    missing, unexpected = _subtract(expected, actual), _subtract(actual, expected)
    return CaseResult(
        name=test.name,
        missing=missing,
        unexpected=unexpected,
        differences=_differences(missing, unexpected, drafts.blueprint.silver.key),
        receipt=receipt(expected, actual),
    )


def _silver_rows(db: Sandbox, drafts: Drafts, test: TransformTest) -> list[Cells]:
    blueprint = drafts.blueprint
    given, compared = test.given_rows(blueprint), test.compared(blueprint)
    with db.refilling(blueprint) as copy:
        for row in given:
            copy.write_row(row)
    for table_id, rows in test.other_rows(blueprint, _HASH_KEY).items():
        looked_up.refill(db, blueprint.looked_up[table_id], rows)
    # The draft would refuse to leave the last test's rows for none.
    if failure := db.run([f"DROP TABLE IF EXISTS {SqlDialect().table(blueprint.silver)}", drafts.silver_sql]):
        cause, has_advice, _ = failure.message.partition(". ")  # what follows is advice for a warehouse
        if has_advice and any(table.label in cause for table in blueprint.looked_up.values()):
            raise InputError(f"The draft stopped. {cause}. Mend the rows that the test gives for that table.")
        raise InputError(f"The draft stopped. {failure.message}")
    unhashed = _unhashed(db, blueprint)
    return [
        {
            name: _cell(unhashed.get((name, value), value), blueprint.silver.columns[name])
            for name, value in zip(compared, row, strict=True)
        }
        for row in db.session.execute(f"SELECT {idents(compared)} FROM {SqlDialect().table(blueprint.silver)}")
    ]


def _unhashed(db: Sandbox, blueprint: Blueprint) -> dict[tuple[str, object], str]:
    """Maps each column and correct hash back to its text. A wrong hash is not found, so it is shown as it is."""
    if not blueprint.hashed:
        return {}
    parts = silver_parts(blueprint, ReadOnlyDialect(), hashes=False)
    rows = db.session.execute(
        f"SELECT {', '.join(parts.columns[name] for name in blueprint.hashed)} FROM {parts.relations}"
    )
    return {
        (name, keyed_hash(value, _HASH_KEY)): value
        for row in rows
        for own, value in zip(blueprint.hashed, row, strict=True)
        for name in (own, *blueprint.taken_hashes)
        if value is not None
    }


def _cell(value: object, silver_type: SilverType) -> str | None:
    """Formats a value so that equal values give equal text."""
    if isinstance(value, Decimal) and silver_type.holds(value):
        return f"{value or Decimal(0):.{silver_type.scale}f}"
    return cell_text(value.astimezone(UTC) if isinstance(value, datetime) and value.tzinfo else value)


def _sort_rows(rows: list[Cells]) -> list[Cells]:
    return sorted(rows, key=lambda row: [(cell is None, cell or "") for cell in row.values()])


def _subtract(rows: list[Cells], others: list[Cells]) -> list[Cells]:
    left = Counter(tuple(row.items()) for row in rows) - Counter(tuple(row.items()) for row in others)
    return [dict(row) for row in left.elements()]


def _differences(missing: list[Cells], unexpected: list[Cells], key: Sequence[str]) -> list[str]:
    """Describes the differences, pairing a missing row with an unexpected one that has its key or its other values."""
    sentences, unpaired = [], list(unexpected)
    for row in missing:
        rest = row.keys() - set(key)
        alike = _matching(row, unpaired, key) or (_matching(row, unpaired, rest) if rest else [])
        if not alike:
            sentences.append(f"This row did not come out: {_shown(row)}.")
            continue
        closest = _most_like(row, alike)
        unpaired.remove(closest)
        where = _shown({name: row[name] for name in key if name in row and row[name] == closest[name]})
        sentences += [
            f"{f'Where {where}, ' if where else ''}{name} is {_value(closest[name])} and should be {_value(cell)}."
            for name, cell in row.items()
            if closest[name] != cell
        ]
    return sentences + [f"This row should not come out: {_shown(row)}." for row in unpaired]


def _matching(row: Cells, others: list[Cells], columns: Collection[str]) -> list[Cells]:
    return [other for other in others if all(other.get(name) == row.get(name) for name in columns)]


def _most_like(row: Cells, others: list[Cells]) -> Cells:
    return max(others, key=lambda other: len(other.items() & row.items()))


def _shown(row: Cells) -> str:
    return ", ".join(f"{name} = {_value(cell)}" for name, cell in row.items())


def _value(cell: str | None) -> str:
    return "NULL" if cell is None else f"“{cell}”"
