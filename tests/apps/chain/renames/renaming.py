"""Made-up months of a till, and the three ways in which a rename comes to be declared."""

from apps.chain.services import renames, review
from apps.jobs.models import Job, State
from apps.workflow.state import state_of
from tests.apps.chain.sources.months import csv_of, renamed
from tests.apps.team import run_jobs

WAYS = ["with the delivery", "after adding rows", "after replacing all"]
ITEMS = ["Teapot", "Kettle", "Saucer", "Ladle"]


def month(number, rows=40):
    """Names hold `Madeup`, and no two months share one. The members come back."""
    ids = range(number * 1000, number * 1000 + rows)
    words = ["".join("bcdfghjklm"[int(digit)] + "a" for digit in str(one)) for one in ids]
    return {
        "Sale": [f"S{one}" for one in ids],
        "Sold On": [f"2024-{number:02}-{1 + one % 28:02}" for one in ids],
        "Customer Name": [f"{word.title()} Madeup" for word in words],
        "Customer ID": [f"MEMBER-{one % 11}" for one in ids],
        "Item": [ITEMS[one % 4] for one in ids],
        "Amount": [f"{1 + one * 7 % 31}.50" for one in ids],
    }


def approved_till(team):
    """Customer Name is dropped, and governance lets everyone see Customer ID."""
    team.upload(csv_of(month(1)), "till")
    team.approve("till")
    return "till"


def deliver(team, cells, table_id="till", **choices):
    job = team.deliver(table_id, csv_of(cells), name=f"file-{Job.objects.count()}.csv", **choices)
    assert job.state == State.DONE, job.error


def declare(team, names, table_id="till"):
    job = renames.declare(table_id, names, actor=team.ana)
    run_jobs()
    job.refresh_from_db()
    assert job.state == State.DONE, job.error


def rename(team, cells, names, way=WAYS[0], table_id="till"):
    """Delivers these cells under the new names, and declares that."""
    if way == "with the delivery":
        deliver(team, renamed(cells, names), table_id, new_names=names)
    else:
        deliver(team, renamed(cells, names), table_id, mode="append" if way == "after adding rows" else "replace")
        declare(team, names, table_id)
    return state_of(table_id)


def still_to_do(state):
    undecided = [(one.step, one.name) for one in state.draft.undecided]
    return undecided + [item.question.key for item in state.questions.open_items]


def sign(team, table_id="till"):
    """One signature, and no decision or answer."""
    review.approve(table_id, digest=team.submit(table_id), comment="Only a name changed.", actor=team.gil)
    run_jobs()
    assert state_of(table_id).is_cleared


def undo_last(team, table_id="till"):
    renames.undo(table_id, state_of(table_id).table.renames.last().pk, actor=team.ana)
    run_jobs()
    return state_of(table_id)
