"""Made-up reports with totals planted in them, and made-up tables that have none."""

import csv
import io
import random
from dataclasses import dataclass, field

LABELS = ["Total", "Genel Toplam", "Итого", "Yhteensä", "合計", "المجموع", "All of it", "Σ"]
GROUP_LABELS = ["Subtotal", "{} Total", "Total for {}", "Summe {}", "{}小计", "{}"]
ITEMS = ["Tea", "Mug", "Jam", "Olive oil", "Total Care Shampoo", "Rice", "Soap", "Bread"]
PLACES = [
    "North",
    "South",
    "East",
    "West",
    "Harbour",
    "Old Town",
    "Airport",
    "Market",
    "Station",
    "Hill",
    "Bay",
    "Park",
]
SPELLINGS = [
    lambda amount: f"{amount:.2f}",
    lambda amount: f"{amount:,.2f}",
    lambda amount: f"{amount:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda amount: f"{amount:,.2f} €".translate(str.maketrans(",.", " ,")),
    lambda amount: f"${amount:,.2f}" if amount >= 0 else f"(${-amount:,.2f})",
]


def as_csv(rows):
    csv.writer(text := io.StringIO(), delimiter=";", lineterminator="\n").writerows(rows)
    return text.getvalue()


@dataclass
class Report:
    rows: list = field(default_factory=list)
    total_lines: list = field(default_factory=list)

    @property
    def data(self):
        return [row for line, row in enumerate(self.rows, 1) if line not in self.total_lines]


def report(seed, rows_in_group=(1, 2, 3, 5, 9)):
    """Up to two levels of subtotals and a grand total, each above or below its rows."""
    chance = random.Random(seed)
    spell, group_label = chance.choice(SPELLINGS), chance.choice(GROUP_LABELS)
    columns = chance.choice(
        [["item"], ["item", "qty"], ["date", "item", "qty"], ["id", "date", "item", "qty", "price"]]
    )
    is_bare = "date" not in columns  # its totals have no gaps
    depth, has_grand = chance.choice([(0, True), (1, True), (1, False), (2, True), (2, False)])
    subtotal_on_top, grand_on_top = chance.random() < 0.3, chance.random() < 0.3
    digits, refunds, has_count = chance.choice([2, 2, 6]), chance.choice([0, 0, 0.1]), chance.random() < 0.3
    numbers = iter(range(1000, 10**8))

    def sale():
        qty, price = chance.randint(1, 6), round(chance.uniform(2, 900), digits)
        amount = qty * price * (-1 if chance.random() < refunds else 1)
        cells = {"id": f"R{next(numbers)}", "date": f"2024-03-{chance.randint(1, 28):02}", "item": chance.choice(ITEMS)}
        cells |= {"qty": str(qty), "price": spell(price)}
        return [*(cells[name] for name in columns), spell(amount)], (qty, price, amount)

    def with_total(rows, label, is_on_top):
        qty, price, amount = map(sum, zip(*(figures for _, figures in rows if figures), strict=True))
        count = sum(1 for _, figures in rows if figures)
        cells = {
            "qty": str(qty),
            "price": spell(price / count),
            "item": str(count) if has_count and not is_bare else "",
        }
        total = [label, *(cells.get(name, "") for name in columns[1:]), spell(amount)], None
        return [total, *rows] if is_on_top else [*rows, total]

    def groups(level):
        if not level:
            return [
                sale()
                for _ in range(
                    max(chance.choice(rows_in_group), 2 if is_bare and depth else 1) + (3 if not depth else 0)
                )
            ]
        rows = []
        for place in chance.sample(PLACES, chance.randint(2, 4)):
            rows += with_total(groups(level - 1), group_label.format(place), subtotal_on_top)
        return rows

    rows = with_total(groups(depth), chance.choice(LABELS), grand_on_top) if has_grand else groups(depth)
    lines = [line for line, (_, figures) in enumerate(rows, 2) if not figures]
    return Report([[*columns, "amount"], *(cells for cells, _ in rows)], lines)


def clean_table(seed):
    """Small amounts and many blanks, so that rows often equal a sum by chance."""
    chance = random.Random(seed)
    blanks = chance.choice([0, 0.05, 0.3, 0.7])
    makers = {
        "date": lambda: f"2024-03-{chance.randint(1, 28):02}",
        "item": lambda: chance.choice(ITEMS),
        "store": lambda: chance.choice(PLACES),
        "qty": lambda: str(chance.randint(1, 4)),
        "change": lambda: str(chance.randint(-3, 3)),
        "amount": lambda: f"{chance.choice([2.5, 5, 10, 15]):.2f}",
        "weight": lambda: f"{chance.lognormvariate(3, 1.5):.1f}",
    }
    names = chance.sample(list(makers), chance.randint(2, 6))
    key = chance.choice([lambda n: f"R{n}", str, lambda n: chance.choice(PLACES)])
    rows = [
        [key(n), *("" if chance.random() < blanks else makers[name]() for name in names)]
        for n in range(1, chance.choice([6, 8, 15, 60, 300]))
    ]
    return [["key", *names], *rows]
