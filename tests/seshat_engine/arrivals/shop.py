"""A made-up shop that sells ten things a day, and its map."""

import calendar
import random
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from seshat_engine.arrivals.judging import judge
from seshat_engine.maps.document import SourceMap
from seshat_engine.snapshot import new_key, write_snapshot
from seshat_engine.source import SourcePart
from tests.seshat_engine.dryrun.maps import CALENDAR, drop, keep, measure, plain_map, when
from tests.seshat_engine.sources import Rows

PRICES = {"tea": "2.50", "cake": "4.00", "soup": "6.50", "pie": "5.00", "bun": "1.50", "wrap": "7.00"}
TENDER = {
    "name": "tender",
    "derived_from": "payment",
    "value_map": [{"from": "Cash", "to": "cash"}, {"from": "Card", "to": "card"}],
    "unmapped_default": "UNMAPPED",
}
RETURNS = {"name": "is_return", "derived_from": "status", "when": [when("status", "one_of", values=["returned"])]}


def month(number, *, year=2024, store="", a_day=10):
    draw, rows = random.Random(f"{year}{number}{store}"), []
    for day in range(1, calendar.monthrange(year, number)[1] + 1):
        for sale in range(a_day):
            item = draw.choice(sorted(PRICES))
            rows.append(
                {
                    "id": f"{store}{year}-{number}-{day}-{sale}",
                    "day": f"{year}-{number:02}-{day:02}",
                    "item": item,
                    "kind": "drink" if item == "tea" else "food",
                    "payment": draw.choice(["Cash", "Card"]),
                    "channel": draw.choice(["Shop", "Web", "Phone"]),
                    "status": draw.choices(["sold", "returned", "test"], [88, 10, 2])[0],
                    "price": PRICES[item],
                    "amount": str(Decimal(PRICES[item]) * draw.randint(1, 6)),
                    "note": f"note {draw.randrange(1000)}",
                }
            )
    return rows


def shop_map(*, without=(), more=(), key=("id",), filters=(), derived=(), lookups=(), dimension=None, **changes):
    """`changes` are further rules of a column, by its name."""
    columns = [
        keep("id"),
        keep("day", "date", CALENDAR),
        keep("item", placement="dim:dim_item.item"),
        keep("kind", placement="dim:dim_item.kind"),
        keep("payment"),
        keep("channel"),
        keep("status"),
        keep("price", "numeric(12,2)"),
        measure("amount"),
        drop("note"),
    ]
    columns = [one | changes.get(one["source_name"], {}) for one in columns if one["source_name"] not in without]
    filters = [[when("status", "one_of", values=["test"])], *filters]
    derived = [TENDER, RETURNS, *derived]
    plain = plain_map([*columns, *more], key=key, filters=filters, derived=derived, dimension=dimension)
    return SourceMap.from_plain(plain | {"lookups": list(lookups)})


def changed(rows, first=None, **cells):
    """The rows with other cells in the `first` few, or in all. A cell may be a function of the row."""
    edited = [row | {name: new(row) if callable(new) else new for name, new in cells.items()} for row in rows[:first]]
    return edited + rows[len(edited) :]


def times(factor):
    return lambda row: f"{Decimal(row['amount']) * Decimal(factor):.2f}"


def sold(rows):
    return [row for row in rows if row["status"] != "test"]


def total(rows):
    return sum((Decimal(row["amount"]) for row in rows), Decimal(0))


def alarms(verdict):
    return [(one.kind, one.level) for one in verdict.alarms]


def only(verdict, kind):
    [finding] = [one for one in verdict.findings if one.kind == kind]
    return finding


@dataclass
class Shop:
    folder: Path

    def snapshot(self, *files, header=None):
        header = header or list(dict.fromkeys(name for rows in files for row in rows for name in row))
        source = Rows(header, [[row.get(name) for name in header] for rows in files for row in rows])
        parts = [
            SourcePart(
                name=f"{n}.csv", row_count=len(rows), absent_columns=[one for one in header if one not in rows[0]]
            )
            if rows
            else SourcePart(name=f"{n}.csv", row_count=0)
            for n, rows in enumerate(files, 1)
        ]
        source.info, key = source.info.model_copy(update={"parts": parts}), new_key()
        return write_snapshot(source, self.folder / f"{key[:6].hex()}.parquet", key)

    def add(self, *files, held=None, by=None, **options):
        """Judges files that are added to January, February and March, or to those `held`."""
        held = held or [month(1), month(2), month(3)]
        before, self.after = self.snapshot(*held), self.snapshot(*held, *files)
        return judge(before, self.after, by or shop_map(), added_from=before.row_count, **options)

    def replace(self, held, rows, by=None, **options):
        """Judges a warehouse table that was read again."""
        self.before, self.after = self.snapshot(held), self.snapshot(rows, header=None if rows else list(held[0]))
        return judge(self.before, self.after, by or shop_map(), **options)
