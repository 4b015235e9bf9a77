"""docs/map-format.md read a row at a time in plain Python. It shares no code with the engine."""

import operator
import re
import unicodedata
from collections import Counter, defaultdict
from datetime import UTC, datetime, time
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from tests.seshat_engine.dryrun.reference_dates import formatted, in_zone

BITS = {"smallint": 15, "integer": 31, "bigint": 63}
OPERATORS = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": operator.truediv}
COMPARISONS = {"equals": operator.eq, "less_than": operator.lt, "greater_than": operator.gt}


class Cell(NamedTuple):
    value: object
    notes: frozenset = frozenset()

    def noting(self, value, *notes):
        return Cell(value, self.notes | set(notes))

    @property
    def is_missing(self):
        return self.value is None and "failed" not in self.notes


def trim(text):
    return (text or "").strip(" \t\r\n\u00a0") or None


def repair(text):
    for candidate in (text.strip(" \t\r\n"), trim(text) or ""):
        try:
            return candidate.encode("cp1252").decode()
        except UnicodeError:
            pass
    return text


def plain_digits(text):
    marks = dict(zip("٫٬．，\u200f", [*".,.,", ""], strict=True))
    return trim("".join(str(unicodedata.decimal(one, marks.get(one, one))) for one in text))


def unwrap(text):
    if text.startswith('="') and text.endswith('"') and text.count('"') == 2:
        return trim(text[2:-1])
    is_number = text[1:2].isascii() and text[1:2].isdigit() and not text[1:].strip("0123456789 .,:/-")
    return text[1:] if text[0] == "'" and (text[1:2] in list("+-=@") or is_number) else text


def is_number(kind):
    return kind in BITS or kind.startswith("numeric")


def fit(number, kind):
    """Rounded half away from zero, or None when too large."""
    precision, scale = (None, 0) if kind in BITS else map(int, re.findall(r"\d+", kind))
    units = int(abs(number) * 10**scale + Fraction(1, 2)) * (-1 if number < 0 else 1)
    fits = -(2 ** BITS[kind]) <= units < 2 ** BITS[kind] if kind in BITS else abs(units) < 10**precision
    return Fraction(units, 10**scale) if fits else None


def with_sign(text, negative):
    """Turns a credit's or a debit's mark into a sign."""
    for side, marks in (("CR", "CR H"), ("DR", "DR Dr dr S")):
        for mark in (f"{word}{point}" for word in marks.split() for point in (".", "")):
            for amount in (text.removeprefix(mark).strip(), text.removesuffix(mark).strip()):
                if amount != text and amount[:1].isdigit() and amount[-1].isdigit():
                    return f"-{amount}" if side == negative else amount
    return text


def plain_number(text, in_euros):
    if in_euros:
        for symbol in sorted(["€", *in_euros.get("other_symbols", [])], key=len, reverse=True):
            text = text.replace(symbol, "").strip()
        text = re.sub(",[-–]{1,2}(?![-–0-9])", "", text) if in_euros.get("dash_for_cents") else text
        text = with_sign(text, in_euros["negative"]) if "negative" in in_euros else text
        text = re.sub("^- +", "-", text)
        text = "0" if text == "-" else f"-{text[1:-1]}" if text.startswith("(") else text
        if "." in text and not re.fullmatch(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?", text, re.ASCII):
            return None
        text = text.replace(".", "").replace(",", ".")
    return text if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]\d+)?", text, re.ASCII) else None


def moment(text, column):
    kind, zone = column["silver_type"], column.get("time_zone")
    if "date_format" in column:
        return formatted(text, column)
    try:
        if kind == "time":
            return time.fromisoformat(text)
        parsed = datetime.fromisoformat(text)
    except ValueError:
        return None
    if kind == "date":
        return parsed.date() if len(text) == 10 else None
    if kind == "timestamp":
        return None if parsed.tzinfo else parsed
    if parsed.tzinfo or not zone:
        return parsed if parsed.tzinfo else None
    return in_zone(parsed, zone)


def cast(cell, column):
    text, kind = cell.value, column["silver_type"]
    if text is None or kind == "text":
        return cell
    if is_number(kind):
        plain = plain_number(text, column.get("number_format"))
        value = plain and fit(Fraction(plain), kind)
        if value is not None and re.match(r"[+-]?0\d", plain):
            return cell.noting(value, "lossy")
        if value is not None and value != Fraction(plain):
            return cell.noting(value, "rounded" if column.get("round") else "lossy")
    elif kind == "boolean":
        words = {word.lower(): True for word in ["true", *column.get("true_values", [])]}
        words |= {word.lower(): False for word in ["false", *column.get("false_values", [])]}
        value = words.get(text.lower())
    else:
        value = moment(text, column)
    return cell.noting(None, "failed") if value is None else cell.noting(value)


def constant(text, kind):
    if kind in ("text", "boolean"):
        return text if kind == "text" else text == "true"
    if is_number(kind):
        return Fraction(text)
    parsed = datetime.fromisoformat(text)
    return {"date": parsed.date(), "timestamp": parsed, "timestamptz": parsed.replace(tzinfo=UTC)}[kind]


def calculate(term, value_of):
    if "operator" not in term:
        return value_of(term["column"]) if "column" in term else Fraction(term["value"])
    operands = [calculate(operand, value_of) for operand in term["operands"]]
    try:
        return None if None in operands else reduce(OPERATORS[term["operator"]], operands)
    except ZeroDivisionError:
        return None


class RowReading:
    def __init__(self, raw, plain):
        self.raw, self.plain = raw, plain
        self.columns = {column["source_name"]: column for column in plain["columns"]}

    def text(self, name):
        raw, column = self.raw[name] or "", self.columns[name]
        text = trim(repair(raw) if column.get("repair_encoding") else raw)
        text = plain_digits(text) if text and column.get("plain_digits") else text
        return unwrap(text) if text and column.get("unwrap_text") else text

    def words(self, name):
        column, cell = self.columns[name], Cell(self.text(name))
        if cell.value in column.get("null_tokens", []):
            return Cell(None)
        table = {line["from"]: line["to"] for line in column.get("value_map", [])}
        if cell.value in table:
            cell = cell.noting(table[cell.value] or None, "remapped")
        return (
            cell.noting(getattr(cell.value, column["letter_case"])())
            if cell.value and "letter_case" in column
            else cell
        )

    def policy(self, cell, name, *kinds):
        kind, _, quoted = self.columns[name].get("missing_policy", "null").partition(":")
        if kind not in kinds:
            return cell
        value = constant(quoted[1:-1].replace("''", "'"), self.columns[name]["silver_type"])
        if cell.is_missing:
            return cell.noting(value, "filled", kind)
        return cell.noting(value, "collides") if kind == "sentinel" and cell.value == value else cell

    def operand(self, name):
        cell = cast(self.words(name), self.columns[name])
        return (cell if "fill_from" in self.columns[name] else self.policy(cell, name, "fill")).value

    def real(self, name):
        column = self.columns[name]
        cell = cast(self.words(name), column)
        found = calculate(column["fill_from"], self.operand) if cell.is_missing and "fill_from" in column else None
        if found is not None and not (column["silver_type"] in BITS and found.denominator > 1):
            value = fit(found, column["silver_type"])
            cell = cell.noting(value, "failed" if value is None else "filled")
        return self.policy(cell, name, "fill")

    def holds(self, condition):
        name, test = condition["column"], condition["is"]
        text = self.text(name)
        if test in COMPARISONS:
            if (value := self.real(name).value) is None:
                return False
            result = COMPARISONS[test](value, constant(condition["value"], self.columns[name]["silver_type"]))
        elif text is None or test == "blank":
            result = text is None and test == "blank"
        else:
            result = text in map(trim, condition["values"]) if test == "one_of" else text.startswith(condition["value"])
        return result != condition.get("negate", False)

    def derive(self, derived):
        if "when" in derived:
            return Cell(all(map(self.holds, derived["when"])))
        if "formula" in derived:
            if (found := calculate(derived["formula"], lambda name: self.real(name).value)) is None:
                return Cell(None)
            value = fit(found, derived["type"])
            return Cell(value, frozenset({"failed"} if value is None else ()))
        source = self.policy(self.words(derived["derived_from"]), derived["derived_from"], "fill", "sentinel")
        table = {line["from"]: line["to"] for line in derived["value_map"]}
        if source.value in table:
            return Cell(table[source.value] or None, frozenset({"remapped"}))
        if source.value is None or "sentinel" in source.notes or "unmapped_default" not in derived:
            return Cell(source.value)
        return Cell(derived["unmapped_default"], frozenset({"unmapped"}))

    def cells(self):
        kept = [name for name, column in self.columns.items() if column.get("decision") != "drop"]
        cells = {name: self.policy(self.real(name), name, "sentinel") for name in kept}
        return cells | {one["name"]: self.derive(one) for one in self.plain["derived_columns"] if "generate" not in one}


class Reading:
    def __init__(self, header, rows, plain):
        self.plain = plain
        readings = [RowReading(dict(zip(header, row, strict=True)), plain) for row in rows]
        self.cells = [reading.cells() for reading in readings]
        self.dropped_by = [
            [
                one["id"]
                for one in plain["row_filters"]
                if (row in rows[:place] if one.get("drop_duplicates") else all(map(reading.holds, one["drop_when"])))
            ]
            for place, (row, reading) in enumerate(zip(rows, readings, strict=True))
        ]
        self.survivors = [cells for cells, ids in zip(self.cells, self.dropped_by, strict=True) if not ids]
        self.key = [name for name in plain["meta"]["primary_key"] if name != "occurrence"]

    def noted(self, name, note):
        return sum(note in row[name].notes for row in self.survivors)

    def silver(self):
        rows = [{name: cell.value for name, cell in cells.items()} for cells in self.survivors]
        in_order = sorted(rows, key=lambda row: [(row[name] is None, row[name]) for name in [*self.key, *row]])
        seen = Counter()
        for place, row in enumerate(in_order, 1):
            seen[key := tuple(row[name] for name in self.key)] += 1
            row |= {"fct_sales_sk": place, "occurrence": seen[key]}
        return rows

    def members(self):
        """For each member of the dimension, its rows."""
        members = defaultdict(list)
        for row in self.silver():
            if row["item"] is not None:
                members[tuple(row[name] for name in self.dimension.get("natural_key", ["item"]))].append(row)
        return members

    @property
    def dimension(self):
        return self.plain["gold_star"]["dimensions"][0]

    def label_of(self, rows):
        rows = sorted((row for row in rows if row["label"] is not None), key=lambda row: row["label"])
        if self.dimension.get("fan_out") == "latest":
            return max(rows, key=lambda row: (row["day"] is not None, row["day"]))["label"] if rows else None
        return Counter(row["label"] for row in rows).most_common(1)[0][0] if rows else None
