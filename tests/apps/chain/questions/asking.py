from apps.chain.services import maps
from apps.chain.services.option_trials import OptionTrials
from apps.workflow.state import state_of
from seshat_engine.dryrun.option_effects import Trials
from seshat_engine.maps.steps import columns
from tests.apps.team import client_of, run_jobs
from tests.seshat_engine.maps.every_question import CSV, asking_everything

MEMO = "/tables/sales/questions/"
RULING, COUPON = "pii:Customer Ref", "missing:Coupon Used"
FLAGGED = {"Customer Ref", "Customer Email"}


def item_of(key, table_id="sales"):
    return next(item for item in state_of(table_id).questions.items if key in (item.question.key, item.id))


def act(person, key, what, /, **fields):
    return client_of(person).post(f"{MEMO}{item_of(key).id}/{what}/", fields, follow=True)


def answer(person, key, **fields):
    return act(person, key, "answer", **{"subject": item_of(key).subject, "option": "", **fields})


def rename(name, silver_name):
    """A change for `team.edit`, made as a step page would make it."""

    def change(source_map):
        renamed = columns.rename(state_of(source_map.meta.table_id).profile, source_map, name, silver_name)
        source_map.columns, source_map.gold_star = renamed.columns, renamed.gold_star

    return change


def upload_everything(team):
    """The table `sales`, decided, with a map that raises every kind of question."""
    team.upload(CSV)
    edit(team, asking_everything)


def edit(team, change):
    """`change` takes the profile and the map, and returns the new map. Every step is then decided."""
    draft = state_of("sales").draft
    changed = change(draft.run.counts, draft.source_map).to_plain()
    maps.replace_map("sales", changed, seen_revision=draft.revision.number, actor=team.ana)
    run_jobs()


def owner_of(team, key):
    return {"analyst": team.ana, "governance": team.oli, "data_owner": team.dee}[item_of(key).owner]


def measured(key):
    """What the memo shows beside this question's readings."""
    state = state_of("sales")
    trials = Trials(state.draft.run.snapshot.open(), state.draft.source_map, state.outcome, state.masked)
    return OptionTrials(state).measure(item_of(key), trials)
