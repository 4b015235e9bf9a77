"""A made-up monthly export whose columns can be renamed and moved, and the steps that a user takes with it."""

import random
from urllib.parse import quote

from django.urls import reverse

from apps.chain.services import answers, delivering
from apps.jobs.models import State
from apps.sources import deliveries
from apps.sources.upload_handler import ReceivedFile
from apps.workflow.state import state_of
from seshat_engine.readers.inputs import ReadOptions
from tests.apps.team import client_of, run_jobs

ITEMS = ["Teapot", "Kettle", "Saucer", "Ladle", "Whisk", "Colander"]


def month(number, rows=40):
    """Cells by column. Names hold `Madeup` and remarks `Secret`, and no two months share one."""
    dice, ids = random.Random(number), range(number * 1000, number * 1000 + rows)
    words = ["".join("bcdfghjklm"[int(digit)] + "a" for digit in str(one)) for one in ids]
    return {
        "Sale": [f"S{one}" for one in ids],
        "Customer Name": [f"{word.title()} Madeup" for word in words],
        "Item": [dice.choice(ITEMS) for _ in ids],
        "Remarks": [f"Secret is that {word} called" for word in words],
        "Qty": [str(dice.randint(1, 9)) for _ in ids],
        "Gift": [dice.choice(["yes", "no"]) for _ in ids],
        "Paid": [dice.choice(["yes", "no"]) for _ in ids],
    }


def renamed(cells, names):
    return {names.get(name, name): column for name, column in cells.items()}


def without(cells, *names):
    return {name: column for name, column in cells.items() if name not in names}


def swapped(cells, one, other):
    return cells | {one: cells[other], other: cells[one]}


def csv_of(cells, has_header=True):
    rows = [*([list(cells)] if has_header else []), *zip(*cells.values(), strict=True)]
    return "".join(",".join(row) + "\n" for row in rows).encode()


def receive(team, content, table_id=None):
    file = ReceivedFile.of("month.csv", [content if isinstance(content, bytes) else csv_of(content)])
    delivery = deliveries.receive([file], actor=team.ana, meant_for=state_of(table_id).table if table_id else None)
    file.close()
    return delivery


def reopen(team, table_id, **options):
    delivery = deliveries.reopen(state_of(table_id).table, actor=team.ana)
    deliveries.set_read_options(delivery.uploads.get(), ReadOptions(**options), actor=team.ana)
    return delivery


def confirm(team, delivery):
    job = delivering.confirm(delivery.meant_for_id, delivery, actor=team.ana)
    run_jobs()
    job.refresh_from_db()
    return job


def give(team, table_id, content):
    job = confirm(team, receive(team, content, table_id))
    assert job.state == State.DONE, job.error


def protect(team, table_id, *names, **choice):
    """Presses one of step 3's buttons for the ticked columns."""
    form = {"do": "protect", "columns": [*map(quote, names)], "revision": state_of(table_id).draft.revision.number}
    reply = client_of(team.ana).post(reverse("steps:step", args=[table_id, "personal"]), form | choice)
    assert reply.status_code == 302
    run_jobs()


def ruling_on(table_id, name):
    return next(item for item in state_of(table_id).questions.items if item.question.key == f"pii:{name}")


def clear(team, table_id, name):
    """The analyst keeps a flagged column as not personal, and governance agrees."""
    protect(team, table_id, name, holds="none", handling="keep")
    asked = ruling_on(table_id, name)
    answers.answer(table_id, asked.id, note="", subject=asked.subject, actor=team.gil)
    run_jobs()
