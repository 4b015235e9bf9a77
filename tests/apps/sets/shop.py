"""A made-up shop in four files. One order names a customer who is not listed."""

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.sets.models import SetRelationship
from apps.sets.services import relationships
from seshat_engine.relationships.model import RelationshipEnd
from tests.apps.team import client_of, run_jobs


def csv_of(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""]).encode()


FILES = {
    "customers": csv_of(
        "customer_id,email,country",
        ((f"C{n:03}", f"made.up{n}@example.com", ("Egypt", "Peru", "Norway")[n % 3]) for n in range(1, 31)),
    ),
    "orders": csv_of(
        "order_id,customer_id,order_date",
        ((5000 + n, f"C{n % 30 + 1:03}" if n else "C999", f"2025-{n % 12 + 1:02}-{n % 28 + 1:02}") for n in range(90)),
    ),
    "products": csv_of("product_id,category", ((f"P-{n:02}", ("Tea", "Bread")[n % 2]) for n in range(12))),
    "order_lines": csv_of(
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


def end(text):
    """From `orders.customer_id`, or `lines.order_id+line`."""
    table, _, columns = text.partition(".")
    return RelationshipEnd(table=table, columns=columns.split("+"))


def relate(table_set, child, parent, actor):
    added = relationships.add(table_set.pk, end(child), end(parent), actor=actor)
    run_jobs()
    return SetRelationship.objects.get(pk=added.pk)


def relationship_from(table_set, child):
    return next(one for one in table_set.relationships.all() if one.child_end == end(child))


def labels(table_set):
    return [one.label for one in relationships.relationships_of(table_set)]


def send(client, files, url="/sets/new/", **fields):
    sent = [SimpleUploadedFile(f"{name}.csv", content) for name, content in files.items()]
    return client.post(url, {"files": sent, **fields}, follow=True)


def confirm(client, page, **changes):
    """Sends the page of files as a browser would. `changes` gives a file's fields, such as `orders={"id": "x"}`."""
    fields = {}
    for line in page.context["lines"]:
        if not line.problem:
            own = {"id": line.new_id, "use": "" if line.is_new else line.namesake.pk}
            own |= changes.get(line.upload.name.removesuffix(".csv"), {})
            fields |= {f"{name}-{line.file.pk}": value for name, value in own.items()}
    return client.post(page.request["PATH_INFO"], fields, follow=True)


def give_new_data(table_set, person, **files):
    client = client_of(person)
    confirm(client, send(client, files, f"/sets/{table_set.pk}/add/"))
    run_jobs()
