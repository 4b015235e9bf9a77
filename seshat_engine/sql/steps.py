"""The steps of the transform order. Each is a subquery that later steps read by name."""

from collections import defaultdict

from seshat_engine.maps import rules
from seshat_engine.maps.naming import unique_name
from seshat_engine.sql.quoting import comment, ident, indented, listed

_STEPS = {
    "trimmed": "Trim, and make blanks NULL. Tests on text read this step.",
    "cleaned": "Null tokens, remaps and letter case.",
    "spelled": "Numbers in plain spelling.",
    "typed": "Cast. What does not fit is NULL here, and stops the build below unless a filter drops its row.",
    "filled": "What a missing value means.",
    "computed": "Missing values, from the columns that they follow from.",
    "completed": "With those values.",
    "parsed": "JSON. A text that is not JSON is NULL here.",
    "derived": "Formulas and groupings.",
}
_ORDER = list(_STEPS)


class Steps:
    """A rule that builds on a derived one goes through the steps again, in a later round such as `typed_2`."""

    def __init__(self) -> None:
        self._columns: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)  # each column's name, by its SQL
        self._names: dict[tuple[int, str], set[str]] = defaultdict(set)

    def add(self, step: str, name: str, sql: str, rule: rules.PlannedRule) -> str:
        """Adds a column that works out `rule` or a part of it, and returns the SQL that reads that column."""
        place = _round_of(rule), step
        columns = self._columns[place]
        if sql not in columns:
            columns[sql] = unique_name(name, self._names[place])
            self._names[place].add(columns[sql])
        return f"{_alias(*place)}.{ident(columns[sql])}"

    def relations(self) -> list[str]:
        def lateral(number: int, step: str) -> str:
            columns = listed(f"{sql} AS {ident(name)}" for sql, name in self._columns[number, step].items())
            query = f"SELECT\n{columns}\nOFFSET 0"
            return f"{comment(_STEPS[step])}\nLATERAL (\n{indented(query)}\n) AS {_alias(number, step)}"

        return [lateral(*place) for place in sorted(self._columns, key=lambda one: (one[0], _ORDER.index(one[1])))]


def _alias(number: int, step: str) -> str:
    return step if number == 1 else f"{step}_{number}"


def _round_of(rule: rules.PlannedRule) -> int:
    return max((_round_of(child) + isinstance(child, rules.Derived) for child in rule.children), default=1)
