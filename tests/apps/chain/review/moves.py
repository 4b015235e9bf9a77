"""What the tests of the gate do to a table, beyond the team's usual steps."""

import subprocess

from django.urls import reverse

from apps.chain.services import maps, review
from apps.workflow.state import state_of
from seshat_engine.exports.artifacts.questions import reads_cleared
from seshat_engine.maps.document import Condition, RowFilter
from tests.apps.team import client_of


def widen(digits):
    def change(source_map):
        source_map.column("Total").silver_type = f"numeric({digits},2)"

    return change


def drop_blank_items(source_map):
    blank = Condition.model_validate({"column": "Item", "is": "blank"})
    source_map.row_filters.append(RowFilter(id="F1", reason="Till tests, not sales.", drop_when=[blank]))


def give_a_reason(person, table_id, reason):
    """For a step that is decided already, with no change to the map."""
    maps.edit_map(
        table_id,
        lambda _profile, source_map: source_map,
        seen_revision=state_of(table_id).draft.revision.number,
        summary="Decided step 2.",
        decides=lambda subject: subject.step == 2,
        reason=reason,
        actor=person,
    )


def deliver_again(team, table_id, content):
    team.deliver(table_id, content, mode="replace", name="again.csv")


def revoke(team, table_id, reason="The totals are wrong."):
    digest = state_of(table_id).rounds.in_force.submission.digest
    review.revoke(table_id, digest=digest, reason=reason, actor=team.gil)


def see(person, route, *arguments):
    page = client_of(person).get(reverse(route, args=arguments))
    assert page.status_code == 200
    return page


def press(person, route, *arguments, **fields):
    return client_of(person).post(reverse(route, args=arguments), fields, follow=True)


def git(folder, *arguments):
    someone = "-c", "user.name=Someone Else", "-c", "user.email=else@example.com"
    return subprocess.run(["git", *someone, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def gate_in(repository, branch="main", table_id="sales"):
    """As the kit reads it."""
    text = git(repository.url, "show", f"{branch}:mappings/{table_id}/unresolved-questions.md")
    return "CLEARED" if reads_cleared(text) else "OPEN"
