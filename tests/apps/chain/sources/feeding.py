"""A made-up till that sends a file each month, and what a table then holds."""

from decimal import Decimal
from io import BytesIO

import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from apps.accounts.tokens import create_token
from apps.sources.holdings import Holdings
from apps.workflow.state import state_of

HEADER = ["Receipt", "Sold On", "Item", "Amount"]


def rows_of(month, days=range(1, 21), amount="{}.50"):
    items = ["Tea", "Bun", "Jam"]
    return [[f"R{month}-{day}", f"2024-{month:02}-{day:02}", items[day % 3], amount.format(day)] for day in days]


def text_of(rows, header=HEADER, separator=","):
    return "".join(separator.join(row) + "\n" for row in [header, *rows]).encode()


def till(month, **how):
    """20 rows that add up to 220."""
    return text_of(rows_of(month, **how))


def workbook(sheets):
    content = BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate([HEADER, *rows]):
                sheet.write_row(line, 0, row)
    return content.getvalue()


def holds(table_id="till"):
    """The table's rows, and the total of Amount."""
    profile = state_of(table_id).profile
    return profile.row_count, profile.by_name["Amount"].sum or Decimal(0)


def statuses(table_id="till"):
    holdings = Holdings(state_of(table_id).table)
    return [holdings.status_of(one) for one in holdings.all]


def script_of(person):
    return Client(headers={"Authorization": f"Bearer {create_token(person, name='feed', days=1, actor=person)}"})


def post_file(client, content, name="next.csv", **fields):
    return client.post("/api/v1/uploads", {"files": SimpleUploadedFile(name, content)} | fields)


def append(client, content, name="next.csv", **fields):
    return post_file(client, content, name, **{"table": "till", "mode": "append"} | fields)


def confirm_by_api(client, reply, **body):
    return client.post(f"/api/v1/uploads/{reply.json()['id']}/confirm", body, content_type="application/json")
