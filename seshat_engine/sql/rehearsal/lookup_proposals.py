"""Made-up rows that show each lookup at work: a match, none, and the edges of an as-of."""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from seshat_engine.maps import rules
from seshat_engine.maps.plan import PlannedLookup
from seshat_engine.maps.types import Constant, SilverType, parse_constant
from seshat_engine.sql.blueprint import Blueprint
from seshat_engine.sql.rehearsal import made_up
from seshat_engine.sql.rehearsal.tried_rows import RowTrial, TriedRow
from seshat_engine.sql.transform_tests import Cells, cell_text


def lookup_cases(blueprint: Blueprint, trial: RowTrial, usual: TriedRow) -> Iterator[tuple[str, TriedRow]]:
    """Each has the usual row, beside other rows of one table. A row that would stop the build gives no case."""
    for lookup in blueprint.plan.lookups:
        assert lookup.match is not None
        if (found := trial.cells.match_of(lookup.match, usual.given, usual.looked_up)) is None:
            continue
        rest = [row for row in usual.looked_up[lookup.table] if row is not found]
        for does, rows, wanted in _cases(lookup, lookup.match, found, blueprint.looked_up[lookup.table].columns):
            tables = usual.looked_up | {lookup.table: [*rest, *rows]}
            [tried] = trial.rows([usual.given], looked_up=tables)
            is_as_named = trial.cells.match_of(lookup.match, tried.given, tables) == wanted
            drops_it = wanted is None and lookup.unmatched == "drop"
            if is_as_named and (lookup.id in tried.dropped_by if drops_it else tried.is_valid and not tried.dropped_by):
                yield f"Lookup {lookup.id} {does}", tried


def _cases(
    lookup: PlannedLookup, match: rules.Match, found: Cells, types: dict[str, SilverType]
) -> Iterator[tuple[str, list[Cells], Cells | None]]:
    """What the lookup does, the other table's rows, and the one of them that it must find."""
    fate = "drops" if lookup.unmatched == "drop" else "keeps"
    unlike = found | {name: _other(text, types[name]) for name, text in found.items() if name not in match.their_key}
    near_misses = [unlike | {name: _other(found[name], types[name])} for name in match.theirs]
    if near_misses:
        yield "takes from the row that matches", [*near_misses, found], found
    yield f"{fate} a row that has no match", near_misses, None
    if name := match.valid_from:
        ours = parse_constant(found[name], types[name])
        earlier, before, after = ({name: _moved(ours, steps)} for steps in (-2, -1, 1))
        yield f"takes the row whose {name} equals ours", [unlike | before, found, unlike | after], found
        yield "takes the latest row before ours", [unlike | earlier, found | before, unlike | after], found | before
        yield f"{fate} a row that comes before the first {name}", [found | after], None


def _other(text: str | None, silver_type: SilverType) -> str | None:
    """Another value of the type."""
    value, others = parse_constant(text, silver_type), made_up.varied(rules.Cast(silver_type))
    return next((one for one in others if parse_constant(one, silver_type) != value), None)


def _moved(value: Constant | None, steps: int) -> str | None:
    if isinstance(value, date):
        return cell_text(value + timedelta(days=steps))
    return cell_text(value + steps) if isinstance(value, Decimal) else None
