"""A made-up shop in four files. One order names a customer who is not listed."""


def _csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""]).encode()


FILES = {
    "customers": _csv(
        "customer_id,email,country",
        ((f"C{n:03}", f"made.up{n}@example.com", ("Egypt", "Peru", "Norway")[n % 3]) for n in range(1, 31)),
    ),
    "orders": _csv(
        "order_id,customer_id,order_date",
        ((5000 + n, f"C{n % 30 + 1:03}" if n else "C999", f"2025-{n % 12 + 1:02}-{n % 28 + 1:02}") for n in range(90)),
    ),
    "products": _csv("product_id,category", ((f"P-{n:02}", ("Tea", "Bread")[n % 2]) for n in range(12))),
    "order_lines": _csv(
        "order_id,product_id,amount",
        ((5000 + n // 2, f"P-{n * 5 % 12:02}", f"{n % 17 + 1}.50") for n in range(180)),
    ),
}
RELATIONSHIPS = [
    "order_lines.order_id > orders.order_id",
    "order_lines.product_id > products.product_id",
    "orders.customer_id > customers.customer_id",
]


def upload_all(team):
    return [team.upload(content, name) for name, content in FILES.items()]
