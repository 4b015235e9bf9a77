"""Asks a set a question and goes through its pages, as its analyst would."""

from django.urls import reverse

from apps.sets.question import services
from apps.sets.question.one_page import OnePage
from apps.sets.question.progress import SetProgress
from apps.sets.question.proposal import QuestionProposal, SetTables
from apps.workflow.state import state_of
from seshat_engine.maps.sets.amounts import parse_amount
from tests.apps.team import client_of, run_jobs


def proposal_for(table_set, table, formula, date, *by, name="Net", replacing=None):
    tables = SetTables(table_set)
    reach = tables.reach(table)
    columns = {one.label: one for one in reversed((*reach.dates, *reach.breakdowns))}
    asked = reach.ask(name, parse_amount(formula, reach), date and columns[date], [columns[one] for one in by])
    return QuestionProposal(tables, asked, replacing)


def ask(team, table_set, *choices, replacing=None, **more):
    proposal = proposal_for(table_set, *choices, replacing=replacing, **more)
    question = services.ask(
        table_set.pk, proposal.asked, seen=proposal.fingerprint, replacing=replacing and replacing.pk, actor=team.ana
    )
    run_jobs()
    return question


def progress_of(table_set):
    return SetProgress(SetTables(table_set))


def accept(person, table_set, table_id, *, ticks=True):
    page = OnePage(state_of(table_id))
    sent = {"seen": page.fingerprint, "agreed": [one.key for one in page.calls] if ticks else []}
    reply = client_of(person).post(reverse("sets:table", args=[table_set.pk, table_id]), sent)
    run_jobs()
    return reply


def answer(person, table_set, gathered, option="", note=""):
    sent = {"asked": " ".join(one.token for one in gathered.members), "option": option, "note": note}
    reply = client_of(person).post(reverse("sets:open_questions", args=[table_set.pk]), sent)
    run_jobs()
    return reply


def follow_the_set(team, table_set, *, until="Submit the set"):
    """Takes each next action as it stands, and returns their titles."""
    taken = []
    while not (action := progress_of(table_set).next_action).title.startswith(until):
        assert len(taken) < 20, taken
        taken.append(action.title)
        if action.title.startswith("Check "):
            accept(team.ana, table_set, action.title.removeprefix("Check "))
        else:
            assert action.title.startswith("See the"), action
            for gathered in progress_of(table_set).open_questions:
                answer(team.gil, table_set, gathered)
    return taken
