from apps.workflow.state import state_of
from seshat_engine.maps.steps import columns
from tests.apps.team import client_of

MEMO = "/tables/sales/questions/"
RULING, COUPON = "pii:Customer Ref", "missing:Coupon Used"
FLAGGED = {"Customer Ref", "Customer Email"}


def item_of(key, table_id="sales"):
    return next(item for item in state_of(table_id).questions.items if key in (item.question.key, item.id))


def act(person, key, what, /, **fields):
    return client_of(person).post(f"{MEMO}{item_of(key).id}/{what}/", fields, follow=True)


def answer(person, key, **fields):
    return act(person, key, "answer", **{"subject": item_of(key).subject, **fields})


def rename(name, silver_name):
    """A change for `team.edit`, made as a step page would make it."""

    def change(source_map):
        renamed = columns.rename(state_of(source_map.meta.table_id).profile, source_map, name, silver_name)
        source_map.columns, source_map.gold_star = renamed.columns, renamed.gold_star

    return change
