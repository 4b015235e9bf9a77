"""A made-up till's months, with a map that groups its payment types."""

from datetime import date
from decimal import Decimal

HEADER = "Receipt,Sold On,Paid By,Amount\n"


def month(number, *, cents=False, new_type=False, header=HEADER):
    """84 sales, three a day. With `new_type`, a third are paid in a way that the map does not list."""
    lines = []
    for at in range(84):
        amount = Decimal(500 + at * 37 % 1900) / (1 if cents else 100)
        paid_by = "Voucher" if new_type and at % 3 == 0 else ("Cash", "Visa", "Amex", "Cash")[at % 4]
        lines.append(f"R{number}-{at},2024-{number:02}-{at // 3 + 1:02},{paid_by},{amount:.2f}\n")
    return header + "".join(lines)


def months(*numbers):
    return HEADER + "".join(month(number, header="") for number in numbers)


def period_of(number):
    """The choices of a delivery that replaces this month."""
    return {"mode": "period", "first": date(2024, number, 1), "last": date(2024, number, 28)}
