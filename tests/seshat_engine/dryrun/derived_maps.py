"""Random feeds of changes, and random maps whose derived columns build on each other. Every rule in them can run."""

from tests.seshat_engine.dryrun.maps import drop, keep, plain_map, term, when

PAYLOADS = [
    '{"a": 1, "b": {"c": "x-7"}, "d": [2.50, " 3 ", null]}',
    '{"a": "12", "a": 13, "b": {"c": true}, "d": {"0": -1E1, "-1": "last"}}',
    '{"a": "2024-03-01", "b": "{\\"c\\": 5}", "d": []}',
    '{"\\u0061": "caf\\u00e9 \\ud83d\\ude00", "b": {"c": ""}}',
    '[4, {"c": 5}]',
    "7",
    '"a"',
    "{}",
]
NOT_JSON = ["{oops", '{"a": NaN}', '{"a": 01}', '{"a": "\\u0000"}', '{"a": "\\ud83d"}', '{"a": 1,}', "[1 2]", "\x01"]
NOT_JSON += ['{"a": "\\x"}', '{"a": "tab\there"}', "{1: 2}", "[[]", "tru"]
POOLS = {
    "id": ["1", "2", "3", "3 ", "4", "5", "6", "7", "8", "9"],
    "op": ["I", "U", "U", "D"],
    "version": ["1", "2", "3", "10", "11", "12", "13", "-4"],
    "sku": ["TEA-RED-7", "MUG--2", "OIL", "-12", "شاي-أحمر- 3 ", "a--b---c", "😀é-4", "O'Neil-%_-5"],
    "payload": PAYLOADS,
    "day": ["2024-03-01", "2024-12-30", "2021-01-03", "2024-02-29", "1999-12-31"],
    "clock": ["10:05", "23:59:59", "00:00"],
    "moment": ["2024-03-31T23:30:00Z", "2024-01-01T00:30:00+02:00", "2024-10-27 02:30"],
    "qty": ["1", "1", "2", "3", "0", "-1", "7"],
    "fee": ["10", "0.05", "-7.77", "100.01", "0"],
}
MISFITS = {"id": ["x", "01"], "version": ["?"], "payload": NOT_JSON, "qty": ["many"], "day": ["soon"]}
HEADER = list(POOLS)

_NUMBERS = ["integer", "numeric(12,2)", "numeric(38,10)", "smallint"]
_PATHS = [["a"], ["b", "c"], ["d", "0"], ["d", "1"], ["d", "-1"], ["1", "c"], ["0"], ["b"], ["none", "a"]]
_PARTS = ["date", "month_start", "year", "quarter", "month", "day", "weekday", "iso_week"]
_CONSTANTS = {"text": "RED", "number": "2", "boolean": "true", "date": "2024-03-01"}


def random_rows(dice, count=40):
    """An order's fee mostly repeats on its lines, and a few rows are exact copies."""
    fees = {name.strip(): dice.choice(POOLS["fee"]) for name in POOLS["id"]}
    rows = []
    for _ in range(count):
        row = {name: dice.choice(pool) for name, pool in POOLS.items()}
        row["fee"] = fees[row["id"].strip()] if dice.random() < 0.97 else "3.333"
        for name in HEADER:
            if dice.random() < 0.08:
                row[name] = dice.choice([None, "", " ", *MISFITS.get(name, [])])
        rows.append(tuple(row.values()))
    return rows + dice.sample(rows, 3)


def random_map(dice):
    columns = [
        keep("id", "integer"),
        drop("op"),
        keep("version", "integer"),
        dice.choice([keep("sku"), keep("sku", letter_case="lower"), drop("sku")]),
        drop("payload"),
        keep("day", "date"),
        keep("clock", "time"),
        keep("moment", "timestamptz", time_zone=dice.choice(["Europe/Berlin", "America/Lima"])),
        keep("qty", "integer", **dice.choice([{}, {"missing_policy": "fill:'1'"}])),
        keep("fee", "numeric(12,3)"),
    ]
    maker = _Maker(dice)
    for _ in range(dice.randint(3, 7)):
        maker.add(dice.choice(maker.row_kinds))
    filters = [[maker.condition()] for _ in range(dice.randint(0, 2))]
    if dice.random() < 0.6:
        per = dice.choice([["id"], ["id", "sku"], ["op", dice.choice(maker.comparable)]])
        by = dice.sample([name for name in ("version", "day", *maker.comparable[-2:]) if name not in per], 2)
        filters.append({"keep_latest": {"per": list(dict.fromkeys(per)), "by": list(dict.fromkeys(by))}})
    filters += [{"drop_duplicates": True}] * (dice.random() < 0.3)
    for _ in range(dice.randint(0, 2)):
        maker.add(maker.allocation)
        maker.add(dice.choice([maker.formula, maker.cases]))
    derived = [
        *maker.derived,
        {"name": "occurrence", "type": "integer", "derived_from": "id", "generate": "occurrence"},
    ]
    dice.shuffle(derived)
    return plain_map(columns, key=["id", "occurrence"], filters=filters, derived=derived)


class _Maker:
    def __init__(self, dice):
        self.dice, self.derived = dice, []
        self.types = {"version": "integer", "day": "date", "moment": "timestamptz", "qty": "integer"}
        self.texts = ["sku", "sku", "day", "op"]
        self.row_kinds = [self.split, self.substring, self.json, self.concat, self.cases, self.date_part]
        self.row_kinds += [self.days_between, self.formula, self.flag, self.rollup, self.moment]

    def add(self, kind):
        entry = {"name": f"made_{len(self.derived)}", "derived_from": "id"} | kind()
        self.derived.append(entry)
        self.types[entry["name"]] = entry["type"]
        self.texts += [entry["name"]] * 2

    def family(self, name):
        return "number" if self.types[name] in (*_NUMBERS, "bigint") else self.types[name]

    def of(self, *families):
        return self.dice.choice([name for name in self.types if self.family(name) in families])

    @property
    def comparable(self):
        return [name for name in self.types if self.family(name) in _CONSTANTS]

    def text(self):
        return self.dice.choice(self.texts)

    def cast(self):
        return {"type": self.dice.choice(["text", "text", "text", *_NUMBERS[:2]])} | self.dice.choice(
            [{}, {}, {"null_tokens": ["RED", "OIL"]}]
        )

    def condition(self):
        name, negate = self.dice.choice(self.comparable), {"negate": self.dice.random() < 0.3}
        compared = when(
            name, self.dice.choice(["equals", "less_than", "greater_than"]), value=_CONSTANTS[self.family(name)]
        )
        by_text = [
            when(self.text(), "blank"),
            when(self.text(), "one_of", values=["RED", "7", "D", "true", "2024-03-01"]),
            when(self.text(), "starts_with", value="2"),
        ]
        return self.dice.choice([compared, compared, *by_text]) | negate

    def split(self):
        rule = {"separator": self.dice.choice(["-", "--", " ", "é"]), "part": self.dice.choice([1, 2, 3, -1, -2, 9])}
        return {"reads": self.text(), "split": rule, **self.cast()}

    def substring(self):
        rule = {"start": self.dice.choice([1, 2, 5, -1, -3, -30, 30]), "length": self.dice.choice([None, 1, 4])}
        return {"reads": self.text(), "substring": rule, **self.cast()}

    def json(self):
        read = self.dice.choice(["payload"] * 5 + [self.text()])
        return {"reads": read, "json_path": self.dice.choice(_PATHS), **self.cast()}

    def concat(self):
        columns = [self.text() for _ in range(self.dice.randint(1, 3))]
        return {"concat": {"columns": columns, "separator": self.dice.choice(["", " ", "'|"])}, "type": "text"}

    def moment(self):
        return {"concat": {"columns": ["day", "clock"], "separator": " "}, "type": "timestamp"}

    def cases(self):
        kind, values = self.dice.choice([("text", ["Low", "O'Neil", None]), ("numeric(12,2)", ["1.5", "-2", None])])
        cases = [
            {"when": [self.condition() for _ in range(self.dice.randint(1, 2))], "then": self.dice.choice(values)}
            for _ in range(self.dice.randint(1, 3))
        ]
        return {"cases": cases, "otherwise": self.dice.choice(values), "type": kind}

    def date_part(self):
        if self.dice.random() < 0.2:
            return {"reads": self.dice.choice(["clock", "moment"]), "date_part": "hour", "type": "smallint"}
        part = self.dice.choice(_PARTS)
        kind = "date" if part in _PARTS[:2] else "integer"
        return {"reads": self.of("date", "timestamp", "timestamptz"), "date_part": part, "type": kind}

    def days_between(self):
        start, end = (self.of("date", "timestamp", "timestamptz") for _ in range(2))
        return {"days_between": {"from": start, "to": end}, "type": "integer"}

    def formula(self):
        latest = next(name for name in reversed(self.types) if self.family(name) == "number")
        operator = self.dice.choice(["add", "multiply", "divide"])
        return {"formula": term(operator, latest, self.of("number")), "type": self.dice.choice(_NUMBERS)}

    def flag(self):
        return {"when": [self.condition()], "type": "boolean"}

    def rollup(self):
        table = [{"from": "RED", "to": "Warm"}, {"from": "7", "to": ""}]
        made = [one["name"] for one in self.derived]
        return {"reads": self.dice.choice(made or ["op"]), "value_map": table, "type": "text"}

    def allocation(self):
        per, by = self.dice.choice([["id"], ["id"], ["id", "op"]]), self.dice.choice([None, "qty", self.of("number")])
        kind = self.dice.choice(["numeric(12,2)", "numeric(12,2)", "numeric(38,10)"])
        return {"allocate": {"amount": "fee", "per": per, "by": by}, "type": kind}
