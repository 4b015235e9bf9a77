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


class Steps:
    """A rule that builds on a derived one goes through the steps again, in a later round such as `typed_2`."""

    def __init__(self) -> None:
        self._columns: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)  # each column's name, by its SQL
        self._names: dict[tuple[int, str], set[str]] = defaultdict(set)
        self._joins: dict[int, dict[rules.Match, list[str]]] = defaultdict(dict)  # by the round that they end

    def add(self, step: str, name: str, sql: str, rule: rules.PlannedRule) -> str:
        """Adds a column that works out `rule` or a part of it, and returns the SQL that reads that column."""
        place = _round_of(rule), step
        columns = self._columns[place]
        if sql not in columns:
            columns[sql] = unique_name(name, self._names[place])
            self._names[place].add(columns[sql])
        return f"{_alias(*place)}.{ident(columns[sql])}"

    def join(self, match: rules.Match, joins: list[str]) -> None:
        """Adds a lookup's joins, after the steps that work out what it matches on."""
        self._joins[_round_of(match)][match] = joins

    def after(self, sources: list[str]) -> str:
        """The body of a FROM clause: `sources`, and then the steps."""
        # A join cannot see past a comma.
        comma, word = ("\n", "CROSS JOIN ") if self._joins else (",\n", "")
        relations = [sources[0], *(word + one for one in sources[1:])]
        for number in sorted({number for number, _ in self._columns} | self._joins.keys()):
            for step in (one for one in _STEPS if (number, one) in self._columns):
                columns = listed(f"{sql} AS {ident(name)}" for sql, name in self._columns[number, step].items())
                query = indented(f"SELECT\n{columns}\nOFFSET 0")
                relations.append(f"{comment(_STEPS[step])}\n{word}LATERAL (\n{query}\n) AS {_alias(number, step)}")
            relations += (join for joins in self._joins.get(number, {}).values() for join in joins)
        return comma.join(relations)


def _alias(number: int, step: str) -> str:
    return step if number == 1 else f"{step}_{number}"


def _round_of(rule: rules.PlannedRule) -> int:
    return max((_round_of(child) + isinstance(child, rules.Derived) for child in rule.children), default=1)
