"""Made-up exports of order lines, with the order's own amounts written on each line."""

import random
from datetime import date, timedelta


def order_lines(orders=120, sizes=(1, 2, 3, 4), seed=1):
    chance, lines = random.Random(seed), []
    prices = {f"P{n:03}": chance.randrange(100, 5000) for n in range(30)}
    for order in range(orders):
        header = {
            "order_id": str(1001 + order),
            "order_date": str(date(2024, 1, 1) + timedelta(days=order * 90 // orders)),
            "account": f"A{chance.randrange(15):03}",
            "freight": f"{chance.randrange(100, 9000) / 100:.2f}",
        }
        for product in chance.sample(sorted(prices), chance.choice(sizes)):
            quantity = chance.choice([1, 1, 1, 2, 3])
            amounts = {"unit_price": prices[product], "line_total": prices[product] * quantity}
            line = {"product_id": product, "quantity": str(quantity)}
            lines.append(header | line | {name: f"{cents / 100:.2f}" for name, cents in amounts.items()})
    return lines


def table_of(typed, lines):
    return typed(list(lines[0]), [tuple(line.values()) for line in lines])


def csv_of(lines):
    return "".join(",".join(cells) + "\n" for cells in [lines[0], *(line.values() for line in lines)]).encode()


def renamed(lines, **names):
    return [{names.get(name, name): value for name, value in line.items()} for line in lines]


def without(lines, *names):
    return [{name: value for name, value in line.items() if name not in names} for line in lines]


def changed(lines, **makers):
    """Each maker gets a line's position and the line."""
    return [line | {name: str(make(n, line)) for name, make in makers.items()} for n, line in enumerate(lines)]


def shuffled(lines):
    return random.Random(2).sample(lines, len(lines))
