"""Random small tables that look each other up, and a plain reading of their maps that shares no code with the app."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal

from tests.seshat_engine.dryrun.maps import keep, when
from tests.seshat_engine.sql.stores import table_map, take

VALUES = {
    "text": ["a", "A", "b", "é", "7", "007"],
    "integer": [-1, 0, 1, 2],
    "bigint": [0, 1, 2, 2**53 + 1],
    "numeric(6,2)": [Decimal(one) for one in ("-1", "0", "1", "1.5", "2")],
    "boolean": [True, False],
    "date": [date(1969, 12, 31), date(2024, 2, 28), date(2024, 2, 29), date(2024, 3, 1)],
    "timestamp": [datetime.fromisoformat(f"2024-02-{one}") for one in ("28", "28T23:59:59", "29", "29T00:00:01")],
    "timestamptz": [datetime(2024, 2, day, hour, tzinfo=UTC) for day in (28, 29) for hour in (0, 23)],
}
NUMBERS, DAYS = ["integer", "bigint", "numeric(6,2)"], ["date", "timestamp"]
WIDEST = "numeric(24,4)"


@dataclass
class RandomTable:
    name: str
    types: dict = field(default_factory=dict)  # of its own columns, and then of those taken
    key: list = field(default_factory=list)  # what others match on
    since: str | None = None  # what others are as of
    rows: list = field(default_factory=list)
    lookups: list = field(default_factory=list)
    taken: dict = field(default_factory=dict)  # by name, the lookup's id and their column
    filters: list = field(default_factory=list)
    shares: dict = field(default_factory=dict)  # by name, the amount and what it is spread over

    @property
    def header(self):
        return ["id", *(name for name in self.types if name not in self.taken)]

    @property
    def texts(self):
        return [[None if row[name] is None else str(row[name]) for name in self.header] for row in self.rows]

    @property
    def plain(self):
        columns = [keep(name, self.types.get(name, "integer")) for name in self.header]
        derived = [take(name, self.types[name], one, "id", of=theirs) for name, (one, theirs) in self.taken.items()]
        derived += [
            {"name": name, "type": WIDEST, "derived_from": "id", "allocate": {"amount": amount, "per": per}}
            for name, (amount, per) in self.shares.items()
        ]
        return table_map(self.name, columns, lookups=self.lookups, is_fact=True, derived=derived, filters=self.filters)

    def add_column(self, kind):
        name = f"c{len(self.types)}"
        self.types[name] = kind
        return name


def random_table(dice, name, earlier):
    table = RandomTable(name)
    if dice.random() < 0.45:
        table.since = table.add_column(dice.choice([*DAYS, *DAYS, "timestamptz", *NUMBERS]))
    width = dice.choice([0, 1, 1, 2] if table.since else [1, 1, 2])
    table.key = [table.add_column(dice.choice([*VALUES, "text"])) for _ in range(width)]
    unique = list(table.types)
    for _ in range(3):
        table.add_column(dice.choice(list(VALUES)))
    for _ in range(dice.randint(1, 3) if earlier else 0):
        _add_lookup(dice, table, dice.choice(earlier))
    _add_filters(dice, table, unique)
    may_repeat, seen = dice.random() < 0.15, set()
    for number in range(dice.choice([0, 3, 25, 25, 40, 40])):
        row = {
            name: None if dice.random() < 0.1 else dice.choice(VALUES[table.types[name]]) for name in table.header[1:]
        }
        key = tuple(row[name] for name in unique)
        if may_repeat or None in key or key not in seen or any("keep_latest" in one for one in table.filters):
            table.rows.append({"id": number} | row)
        seen.add(key)
    return table


def _add_lookup(dice, table, other):
    used = []

    def ours(theirs, *families):
        kinds = next((one for one in families if other.types[theirs] in one), [other.types[theirs]])
        fitting = [name for name, kind in table.types.items() if kind in kinds and name not in used]
        fitting = [name for name in fitting if name in table.taken] or [one for one in fitting if dice.random() < 0.5]
        used.append(dice.choice(fitting) if fitting else table.add_column(dice.choice(kinds)))
        return used[-1]

    match = {ours(theirs, NUMBERS): theirs for theirs in other.key}
    lookup = {"id": f"l{len(table.lookups)}", "table": other.name, "match": match}
    lookup["unmatched"] = dice.choice(["keep", "keep", "keep", "drop", "drop", "block"])
    if other.since:
        lookup["as_of"] = {"column": ours(other.since, NUMBERS, DAYS), "from": other.since}
    table.lookups.append(lookup)
    taken = []
    for theirs in dice.sample(list(other.types), dice.choice([0, 2, 3, 3])):
        kind = other.types[theirs]
        taken.append(table.add_column(WIDEST if kind in NUMBERS and dice.random() < 0.3 else kind))
        table.taken[taken[-1]] = lookup["id"], theirs
    if amounts := [name for name in taken if table.types[name] in (*NUMBERS, WIDEST)]:
        table.shares[f"share_{lookup['id']}"] = amounts[0], used
    testable = [name for name in taken if not table.types[name].startswith("timestamp")]  # those have no text to test
    if lookup["unmatched"] == "block" and testable and dice.random() < 0.8:  # so that the unmatched rows do not stay
        table.filters.append({"drop_when": [when(testable[0], "blank")]})


def _add_filters(dice, table, unique):
    testable = [name for name in (*table.types, *table.taken, *table.taken) if table.types[name] in VALUES]
    if dice.random() < 0.5:
        name = dice.choice(testable)
        test = "equals" if table.types[name] == "boolean" else dice.choice(["equals", "less_than"])
        value = str(dice.choice(VALUES[table.types[name]]))
        table.filters.append({"drop_when": [when(name, test, value=value)]})
    if dice.random() < 0.3:
        by = [name for name in dice.sample(testable, 1) if name not in unique]
        table.filters.append({"keep_latest": {"per": unique, "by": [*by, "id"]}})
    elif table.taken and dice.random() < 0.2:
        table.filters.append({"keep_latest": {"per": [dice.choice(list(table.taken))], "by": ["id"]}})


@dataclass
class PlainResult:
    rows: list  # silver's
    counts: list  # each lookup's matched and unmatched rows
    blockers: set


def read_plainly(table, silver):
    """`silver` has the rows of the tables that it looks up."""
    rows, blockers, unmatched = [dict(row) for row in table.rows], set(), {}
    for lookup in table.lookups:
        theirs, as_of = silver[lookup["table"]], lookup.get("as_of")
        keys = Counter(tuple(row[name] for name in (*lookup["match"].values(), *_since(as_of))) for row in theirs)
        if any(count > 1 and None not in key for key, count in keys.items()):
            return PlainResult([], [], {"lookup_not_unique"})
        unmatched[lookup["id"]] = set()
        for row in rows:
            found = _match(row, theirs, lookup["match"], as_of)
            unmatched[lookup["id"]] |= set() if found else {row["id"]}
            for name, (lookup_id, column) in table.taken.items():
                if lookup_id == lookup["id"]:
                    row[name] = found[column] if found else None
    dropped = {number for one in table.lookups if one["unmatched"] == "drop" for number in unmatched[one["id"]]}
    dropped |= {row["id"] for rule in table.filters for row in rows if _drops(rule, row, rows)}
    rows = [row for row in rows if row["id"] not in dropped]
    counts = []
    for lookup in table.lookups:
        lacking = unmatched[lookup["id"]]
        counted = lacking if lookup["unmatched"] == "drop" else lacking - dropped
        counts.append((sum(row["id"] not in lacking for row in rows), len(counted)))
        blockers |= {"lookup_unmatched"} if counted and lookup["unmatched"] == "block" else set()
    return PlainResult(rows, counts, blockers)


def _since(as_of):
    return [as_of["from"]] if as_of else []


def _match(row, theirs, match, as_of):
    found = [one for one in theirs if all(row[a] is not None and row[a] == one[b] for a, b in match.items())]
    if as_of:
        ours, since = _moment(row[as_of["column"]]), as_of["from"]
        found = [one for one in found if None not in (ours, one[since]) and _moment(one[since]) <= ours]
        found.sort(key=lambda one: one[since])
    return found[-1] if found else None


def _moment(value):
    return datetime.combine(value, time()) if type(value) is date else value


def _drops(rule, row, rows):
    if latest := rule.get("keep_latest"):

        def order(one):
            return [(one[name] is not None, one[name]) for name in latest["by"]]

        rivals = [one for one in rows if all(one[name] == row[name] for name in latest["per"])]
        return any(row[name] is not None for name in latest["per"]) and row is not max(rivals, key=order)
    [condition] = rule["drop_when"]
    value = row[condition["column"]]
    if condition["is"] == "blank" or value is None:
        return condition["is"] == "blank" and value is None
    read = {str: str, bool: "True".__eq__, date: date.fromisoformat, datetime: datetime.fromisoformat}
    other = read.get(type(value), Decimal)(condition["value"])
    return value == other if condition["is"] == "equals" else value < other
