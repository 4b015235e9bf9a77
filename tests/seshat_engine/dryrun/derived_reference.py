"""The derived columns and the latest row of docs/map-format.md, in plain Python. It shares no code with the engine."""

import json
import re
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from functools import cache
from zoneinfo import ZoneInfo

from tests.seshat_engine.dryrun.reference import COMPARISONS, Cell, RowReading, calculate, cast, constant, fit, trim

FAILED = Cell(None, frozenset({"failed"}))
TEXT_KINDS = ("split", "substring", "json_path", "concat", "cases")
_PARTS = {
    "date": lambda day: day,
    "month_start": lambda day: day.replace(day=1),
    "year": lambda day: day.year,
    "quarter": lambda day: (day.month + 2) // 3,
    "month": lambda day: day.month,
    "day": lambda day: day.day,
    "weekday": date.isoweekday,
    "iso_week": lambda day: day.isocalendar().week,
}


def json_field(text, path):
    def signed(number):
        return number.replace("E", "E+") if number.partition("E")[2].isdigit() else number

    def refuse(word):
        raise ValueError(word)

    try:
        found = json.loads(text, parse_int=str, parse_float=signed, parse_constant=refuse)
        if b"\\u0000" in json.dumps(found, ensure_ascii=False).encode():  # half a surrogate pair raises
            return FAILED
    except ValueError:
        return FAILED
    for key in path:
        if isinstance(found, list):
            found = {str(n): one for at, one in enumerate(found) for n in (at, at - len(found))}
        found = found.get(key) if isinstance(found, dict) else None
    if isinstance(found, dict | list):
        return FAILED
    return Cell(trim(json.dumps(found) if isinstance(found, bool) else found))


def sortable(value):
    return value is None, value


class TableReading:
    def __init__(self, header, rows, plain):
        self.rows, self.plain = rows, plain
        self.readings = [RowReading(dict(zip(header, row, strict=True)), plain) for row in rows]
        self.columns = {one["source_name"]: one for one in plain["columns"]}
        self.kept = [name for name, one in self.columns.items() if one.get("decision") != "drop"]
        self.derived = {one["name"]: one for one in plain["derived_columns"] if "generate" not in one}
        self.cell, self.dropped_by, self.shares = cache(self.cell), cache(self.dropped_by), cache(self.shares)
        self.everyone = range(len(rows))

    @property
    def survivors(self):
        return [at for at in self.everyone if not self.dropped_by(at)]

    def cells(self, at):
        return {name: self.cell(name, at) for name in (*self.kept, *self.derived)}

    def cell(self, name, at):
        if name in self.columns:
            return self.readings[at].real(name) if name in self.kept else Cell(self.readings[at].text(name))
        entry = self.derived[name]
        if any(kind in entry for kind in TEXT_KINDS):
            text = self.made_text(entry, at)
            text = Cell(None) if text.value in entry.get("null_tokens", []) else text
            return cast(text, {"silver_type": entry["type"]})
        if "allocate" in entry:
            return self.shares(name).get(at, Cell(None))
        if "when" in entry:
            return Cell(self.all_hold(entry["when"], at))
        if "value_map" in entry:
            text = self.text(entry["reads"], at)
            return Cell({line["from"]: line["to"] or None for line in entry["value_map"]}.get(text, text))
        if "formula" in entry:
            found = calculate(entry["formula"], lambda one: self.value(one, at))
            return Cell(None) if found is None else self.fitted(Fraction(found), entry["type"])
        if "days_between" in entry:
            start, end = (self.local(entry["days_between"][key], at) for key in ("from", "to"))
            return Cell(start and end and Fraction(end.toordinal() - start.toordinal()))
        if (moment := self.local(entry["reads"], at)) is None:
            return Cell(None)
        part = entry["date_part"]
        found = moment.hour if part == "hour" else _PARTS[part](date.fromordinal(moment.toordinal()))
        return Cell(found if isinstance(found, date) else Fraction(found))

    def value(self, name, at):
        return self.cell(name, at).value

    def fitted(self, number, kind):
        return FAILED if (value := fit(number, kind)) is None else Cell(value)

    def local(self, name, at):
        value = self.value(name, at)
        is_zoned = isinstance(value, datetime) and value.tzinfo
        return value.astimezone(ZoneInfo(self.columns[name]["time_zone"])) if is_zoned else value

    def text(self, name, at):
        if name in self.columns:
            return self.readings[at].text(name)
        entry = self.derived[name]
        if any(kind in entry for kind in TEXT_KINDS):
            return self.made_text(entry, at).value
        value = self.value(name, at)
        if isinstance(value, Fraction):
            places = int((re.findall(r"\d+", entry["type"]) or [0])[-1])
            return f"{Decimal(f'{int(value * 10**places)}e-{places}'):f}"
        return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)

    def made_text(self, entry, at):
        if "cases" in entry:
            holding = (case["then"] for case in entry["cases"] if self.all_hold(case["when"], at))
            return Cell(next(holding, entry["otherwise"]))
        if "concat" in entry:
            texts = (self.text(name, at) for name in entry["concat"]["columns"])
            return Cell(entry["concat"]["separator"].join(filter(None, texts)) or None)
        if (text := self.text(entry["reads"], at)) is None:
            return Cell(None)
        if "json_path" in entry:
            return json_field(text, entry["json_path"])
        if "split" in entry:
            parts, part = text.split(entry["split"]["separator"]), entry["split"]["part"]
            return Cell(trim(parts[part - (part > 0)]) if abs(part) <= len(parts) else None)
        start = entry["substring"]["start"]
        return Cell(trim(text[start - (start > 0) :][: entry["substring"]["length"]]))

    def all_hold(self, conditions, at):
        return all(self.holds(one, at) for one in conditions)

    def holds(self, condition, at):
        name, test = condition["column"], condition["is"]
        if test in COMPARISONS:
            kind = self.derived[name]["type"] if name in self.derived else self.columns[name]["silver_type"]
            value = self.value(name, at)
            return (
                value is not None
                and COMPARISONS[test](value, constant(condition["value"], kind)) != condition["negate"]
            )
        if (text := self.text(name, at)) is None or test == "blank":
            return (text is None and test == "blank") != condition["negate"]
        result = text in condition["values"] if test == "one_of" else text.startswith(condition["value"])
        return result != condition["negate"]

    def sharing_a_key(self, per, at, among):
        def key(row):
            return [self.value(name, row) for name in per]

        return [row for row in among if key(row) == key(at)] if set(key(at)) != {None} else [at]

    def last_rows(self, latest, at):
        def order(row):
            return [(value is not None, value) for value in (self.value(name, row) for name in latest["by"])]

        rows = self.sharing_a_key(latest["per"], at, self.everyone)
        return [row for row in rows if order(row) == max(map(order, rows))]

    def dropped_by(self, at):
        def drops(one):
            if "keep_latest" in one:
                return at != self.last_rows(one["keep_latest"], at)[0]
            return self.rows[at] in self.rows[:at] if "drop_duplicates" in one else self.all_hold(one["drop_when"], at)

        return [one["id"] for one in self.plain["row_filters"] if drops(one)]

    def unordered_and_tied(self, latest):
        """The two counts of rows that keep a filter from telling the latest."""
        unordered = tied = 0
        for at in self.everyone:
            is_unfit = any({"failed", "lossy"} & self.cell(name, at).notes for name in latest["per"] + latest["by"])
            unordered += is_unfit and len(self.sharing_a_key(latest["per"], at, self.everyone)) > 1
            last = self.last_rows(latest, at)
            tied += at in last and len({self.rows[row] for row in last}) > 1
        return unordered, tied

    def shares(self, name):
        entry, survivors, found = self.derived[name], self.survivors, {}
        rule, kind = entry["allocate"], entry["type"]
        later = [one for one in list(self.derived)[list(self.derived).index(name) :] if "allocate" in self.derived[one]]
        order = [*self.kept, *(one for one in self.derived if not self.reads_any(one, later))]
        for first in (at for at in survivors if at not in found):
            rows = self.sharing_a_key(rule["per"], first, survivors)
            rows.sort(key=lambda at: [sortable(self.sorted_as(one, at)) for one in order])
            amounts = {self.value(rule["amount"], at) for at in rows} - {None}
            weights = [(rule["by"] and self.value(rule["by"], at)) or 0 for at in rows]
            weights = weights if sum(weights) else [1] * len(rows)
            wide = f"numeric(99,{kind.split(',')[1]}"
            ends = [
                fit(max(amounts, default=0) * Fraction(sum(weights[:n])) / sum(weights), wide)
                for n in range(len(rows) + 1)
            ]
            for at, before, through in zip(rows, ends, ends[1:], strict=False):
                cell, own = (
                    self.fitted(through - before, kind) if amounts else Cell(None),
                    self.value(rule["amount"], at),
                )
                notes = ["lossy"] * (own is not None and fit(own, wide) != own) + ["differs"] * (len(amounts) > 1)
                found[at] = cell.noting(cell.value, *notes)
        return found

    def sorted_as(self, name, at):
        """A source column sorts as it is cast, before any fill."""
        return (
            cast(self.readings[at].words(name), self.columns[name]).value
            if name in self.columns
            else self.value(name, at)
        )

    def reads_any(self, name, others):
        named = re.findall(r"made_\d+", json.dumps({**self.derived[name], "name": ""}))
        return name in others or any(self.reads_any(one, others) for one in named)
