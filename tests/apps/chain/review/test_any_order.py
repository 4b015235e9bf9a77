"""People act in any order, from pages of any age. A second record, kept here, says what was really signed."""

import json
import shutil
from collections import Counter
from contextlib import suppress
from functools import partial

import pytest
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from apps.chain.services import answers, review
from apps.core.errors import Refused
from apps.exports.services import exporting
from apps.exports.services.repositories import add_repository
from apps.mapping.models import Decision, Revision
from apps.questions.models import Answer
from apps.workflow.state import state_of
from seshat_engine.exports.git.push import create_local_repository
from tests import samples
from tests.apps.chain.review.moves import deliver_again, gate_in, git, give_a_reason, widen
from tests.apps.team import run_jobs
from tests.examples import SLOW, examples, is_lengthy_run

ANALYSTS, REVIEWERS = st.sampled_from(["ana", "max"]), st.sampled_from(["gil", "max", "oli"])


def content():
    """Straight from the rows, with none of the gate's fingerprints."""
    latest = Revision.objects.latest("number")
    said = [list(kind.objects.values_list("pk", flat=True)) for kind in (Decision, Answer)]
    return latest.number, json.loads(latest.document), said


class Gate(RuleBasedStateMachine):
    def __init__(self, team, repository):
        super().__init__()
        self.team, self.repository, self.happened = team, repository, Counter()
        self.savepoint = transaction.savepoint()
        create_local_repository(repository.url)
        self.authors, self.seen, self.in_force = {"ana"}, {}, None
        self.submit("ana", "gil")

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)
        shutil.rmtree(self.repository.url)

    @initialize(is_approved=st.booleans())
    def start(self, is_approved):
        if is_approved:
            self.approve(from_the_oldest_page=False)

    @rule(who=ANALYSTS, digits=st.sampled_from([15, 16]))
    def edit(self, who, digits):
        before = content()
        self.team.edit("sales", widen(digits), actor=getattr(self.team, who))
        if content() != before:
            self.authors.add(who)

    @rule(who=ANALYSTS)
    def give_a_reason(self, who):
        give_a_reason(getattr(self.team, who), "sales", f"Thought {Decision.objects.count()}.")
        self.authors.add(who)

    @rule()
    def answer(self):
        self.team.answer_all("sales")
        item = next(item for item in state_of("sales").questions.items if item.owner != "analyst")
        answers.answer(
            "sales", item.id, note=f"Look {Answer.objects.count()}.", subject=item.subject, actor=self.team.gil
        )

    @rule(rows=st.sampled_from([299, 300]))
    def profile_again(self, rows):
        lines = samples.shop_sales(300).csv_bytes().splitlines(keepends=True)
        deliver_again(self.team, "sales", b"".join(lines[: rows + 1]))

    @rule(who=ANALYSTS, to=REVIEWERS)
    def submit(self, who, to):
        with suppress(Refused):
            digest = state_of("sales").digest
            review.submit("sales", digest=digest, reviewers=[getattr(self.team, to)], actor=getattr(self.team, who))
            self.authors.add(who)
            self.seen.pop(digest, None)
            self.seen[digest] = content()

    @rule(from_the_oldest_page=st.booleans())
    def approve(self, from_the_oldest_page):
        for digest in [*self.seen][:: 1 if from_the_oldest_page else -1]:
            for who in "max", "oli", "gil":
                with suppress(Refused):
                    review.approve("sales", digest=digest, comment="", actor=getattr(self.team, who))
                    assert who not in self.authors
                    assert self.seen[digest] == content()
                    self.in_force, self.authors = digest, set()
                    self.happened["approval"] += 1

    @rule(who=REVIEWERS)
    def reject(self, who):
        with suppress(Refused):
            review.reject("sales", digest=[*self.seen][-1], reason="No.", actor=getattr(self.team, who))

    @precondition(lambda self: self.in_force)
    @rule()
    def revoke(self):
        review.revoke("sales", digest=self.in_force, reason="Wrong after all.", actor=self.team.oli)
        run_jobs()
        self.in_force = None
        self.happened["revocation"] += 1

    @rule(as_draft=st.booleans())
    def export(self, as_draft):
        job = exporting.request_export("sales", self.repository, as_draft=as_draft, actor=self.team.ana)
        run_jobs()
        job.refresh_from_db()
        assert job.state == "done", job.error
        if self.in_force and not as_draft:
            assert gate_in(self.repository) == "CLEARED"
            exported = json.loads(git(self.repository.url, "show", "main:mappings/sales/bundle.json"))
            assert exported["map"] == self.seen[self.in_force][1]
            self.happened["approved export"] += 1

    @invariant()
    def the_gate_is_cleared_for_what_was_signed_and_nothing_else(self):
        is_signed = self.in_force is not None and self.seen[self.in_force] == content()
        assert state_of("sales").is_cleared == is_signed
        self.happened["change after approval"] += bool(self.in_force) and not is_signed

    @invariant()
    def no_branch_reads_cleared_without_an_approval_in_force(self):
        if self.in_force is None:
            for branch in git(self.repository.url, "for-each-ref", "--format=%(refname)").split():
                assert gate_in(self.repository, branch) == "OPEN"


@pytest.fixture
def gate(team, ready, tmp_path):
    repository = add_repository("maps", str(tmp_path / "maps"), "main", actor=team.ada)
    return partial(Gate, team, repository)


@pytest.mark.hypothesis
def test_no_order_of_actions_clears_the_gate_for_what_was_not_signed(gate):
    steps = 12 if is_lengthy_run() else 6
    run_state_machine_as_test(gate, settings=examples(few=2, many=50, stateful_step_count=steps, **SLOW))


def test_the_machine_can_reach_every_state_that_it_checks(gate):
    """In a fixed order. Even when seeded, what Hypothesis draws depends on which modules are loaded."""
    machine = gate()
    for step in (
        partial(machine.approve, from_the_oldest_page=False),
        partial(machine.export, as_draft=False),
        partial(machine.give_a_reason, "max"),
        machine.revoke,
    ):
        step()
        machine.the_gate_is_cleared_for_what_was_signed_and_nothing_else()
        machine.no_branch_reads_cleared_without_an_approval_in_force()
    assert (+machine.happened).keys() == {"approval", "revocation", "approved export", "change after approval"}
