"""People act in any order, from pages of any age. A second record, kept here, says what was really signed.

`slips` looks up `sales` and takes its total, so it relies on that column's type and on no other change made here.
"""

import json
import shutil
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import product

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
from apps.exports.models import Export
from apps.exports.services import exporting
from apps.exports.services.repositories import add_repository
from apps.mapping.models import Decision, Revision
from apps.questions.models import Answer
from apps.reviews.models import Sitting
from apps.workflow.state import state_of
from seshat_engine.exports.git.push import create_local_repository
from seshat_engine.maps.document import DerivedColumn, TableLookup
from tests import samples
from tests.apps.chain.review.moves import deliver_again, gate_in, git, give_a_reason, widen
from tests.apps.saved_steps import once
from tests.apps.team import run_jobs
from tests.examples import SLOW, examples, is_lengthy_run

ANALYSTS, REVIEWERS = st.sampled_from(["ana", "max"]), st.sampled_from(["gil", "max", "oli"])


SLIPS = b"slip_id,sale_id,tip\nA,S-100001,1.50\nB,S-100002,2.00\nC,S-100002,0.25\n"


def content(table_id="sales"):
    """Straight from the rows, with none of the gate's fingerprints."""
    latest = Revision.objects.filter(table=table_id).latest("number")
    said = Decision.objects.filter(table=table_id), Answer.objects.filter(question__table=table_id)
    return latest.number, json.loads(latest.document), [list(one.values_list("pk", flat=True)) for one in said]


def type_of_total(of_sales):
    return next(column["silver_type"] for column in of_sales[1]["columns"] if column["source_name"] == "Total")


def take_the_total(source_map):
    source_map.lookups = [TableLookup(id="sale", table="sales", match={"sale_id": "sale_id"})]
    source_map.derived_columns.append(
        DerivedColumn(name="total", type="numeric(18,2)", derived_from="sale_id", lookup="sale", take="total")
    )


class Gate(RuleBasedStateMachine):
    def __init__(self, team, repository, submitted):
        super().__init__()
        self.team, self.repository, self.happened = team, repository, Counter()
        self.savepoint = transaction.savepoint()
        create_local_repository(repository.url)
        self.authors, self.seen, self.in_force = {"ana"}, {}, None
        self.slips_seen, self.slips_signed = {}, None  # each is the content of slips, and the type that it relies on
        self.note_submitted("sales", submitted)

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)
        shutil.rmtree(self.repository.url)

    @initialize(approved=st.sampled_from(["both", "sales", "neither"]))
    def start(self, approved):
        if approved != "neither":
            self.approve(from_the_oldest_page=False)
        if approved == "both":
            self.submit_slips()
            self.approve_slips()

    @rule(digits=st.sampled_from([15, 16]))
    def have_an_edit_approved(self, digits):
        """Three steps in one, or few runs would get as far as moving a pin."""
        self.edit("ana", digits)
        self.submit("ana", "gil")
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
            self.note_submitted("sales", digest)

    def note_submitted(self, table_id, digest):
        if table_id == "slips":
            self.slips_seen[digest] = content("slips"), type_of_total(content())
        else:
            self.seen.pop(digest, None)
            self.seen[digest] = content()

    def note_approved(self, digest, who):
        if digest in self.slips_seen:
            assert self.slips_seen[digest] == (content("slips"), self.approved_type())
            self.slips_signed = self.slips_seen[digest]
            self.happened["approval of slips"] += 1
        else:
            assert who not in self.authors
            assert self.seen[digest] == content()
            self.in_force, self.authors = digest, set()
            self.happened["approval"] += 1

    def approved_type(self):
        return self.in_force and type_of_total(self.seen[self.in_force])

    @property
    def slips_are_in_force(self):
        return self.slips_signed is not None and self.slips_signed[1] == self.approved_type()

    @rule()
    def edit_slips(self):
        give_a_reason(self.team.ana, "slips", f"Thought {Decision.objects.count()}.")

    @rule()
    def submit_slips(self):
        with suppress(Refused):
            self.note_submitted("slips", self.team.submit("slips"))
            assert self.approved_type() == type_of_total(content())

    @rule(to=REVIEWERS)
    def submit_together(self, to):
        with suppress(Refused):
            for one in self.team.submit_together("slips", reviewers=[getattr(self.team, to)]).submissions.all():
                self.note_submitted(one.table_id, one.digest)
                self.authors |= {"ana"} if one.table_id == "sales" else set()

    @rule()
    def approve_slips(self):
        for digest, who in product(self.slips_seen, ("max", "oli", "gil")):
            with suppress(Refused):
                review.approve("slips", digest=digest, comment="", actor=getattr(self.team, who))
                self.note_approved(digest, who)

    @rule()
    def approve_together(self):
        for sitting, who in product(Sitting.objects.all(), ("max", "oli", "gil")):
            with suppress(Refused):
                review.approve_together(sitting, digests=sitting.digests, comment="", actor=getattr(self.team, who))
                for digest in sitting.digests:
                    self.note_approved(digest, who)
                self.happened["sitting"] += 1

    @rule()
    def export_slips(self):
        job = exporting.request_export("slips", self.repository, actor=self.team.ana)
        run_jobs()
        job.refresh_from_db()
        assert job.state == "done", job.error
        assert (Export.objects.filter(table="slips").last().state == "approved") == self.slips_are_in_force

    @rule(from_the_oldest_page=st.booleans())
    def approve(self, from_the_oldest_page):
        for digest in [*self.seen][:: 1 if from_the_oldest_page else -1]:
            for who in "max", "oli", "gil":
                with suppress(Refused):
                    review.approve("sales", digest=digest, comment="", actor=getattr(self.team, who))
                    self.note_approved(digest, who)

    @rule(who=REVIEWERS)
    def reject(self, who):
        with suppress(Refused):
            review.reject("sales", digest=[*self.seen][-1], reason="No.", actor=getattr(self.team, who))

    @precondition(lambda self: self.in_force)
    @rule()
    def revoke(self):
        review.revoke("sales", digest=self.in_force, reason="Wrong after all.", actor=self.team.oli)
        run_jobs()
        self.happened["revocation of slips"] += self.slips_signed is not None
        self.in_force = self.slips_signed = None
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
    def slips_are_cleared_only_on_the_rules_that_were_signed(self):
        state = state_of("slips")
        assert bool(state.rounds.in_force) == self.slips_are_in_force
        assert state.is_cleared == (self.slips_are_in_force and self.slips_signed[0] == content("slips"))
        self.happened["reopening"] += self.slips_signed is not None and not self.slips_are_in_force

    @invariant()
    def no_branch_reads_cleared_without_an_approval_in_force(self):
        if self.in_force is None:
            # A branch for one table's draft starts from main's files of the other, but merging it leaves those alone.
            for branch, table_id in set(Export.objects.values_list("branch", "table")):
                assert gate_in(self.repository, branch, table_id) == "OPEN"
            for branch in git(self.repository.url, "for-each-ref", "--format=%(refname:short)").split():
                # A first draft on a branch of its own gives main an empty commit, as its base.
                assert Export.objects.filter(branch=branch).exists() or not git(self.repository.url, "ls-tree", branch)


@pytest.fixture
def gate(team, ready, tmp_path):
    once(team.upload, SLIPS, "slips")
    once(team.edit, "slips", take_the_total)
    once(team.prepare, "slips")
    repository = add_repository("maps", str(tmp_path / "maps"), "main", actor=team.ada)
    return partial(Gate, team, repository, team.submit("sales"))


@pytest.mark.hypothesis
def test_no_order_of_actions_clears_the_gate_for_what_was_not_signed(gate):
    steps = 12 if is_lengthy_run() else 6
    run_state_machine_as_test(gate, settings=examples(few=2, many=18, stateful_step_count=steps, **SLOW))


def test_the_machine_can_reach_every_state_that_it_checks(gate):
    """In a fixed order. Even when seeded, what Hypothesis draws depends on which modules are loaded."""
    machine = gate()
    for step in (
        partial(machine.submit_together, "gil"),
        machine.approve_together,
        partial(machine.export, as_draft=False),
        machine.export_slips,
        partial(machine.edit, "max", 15),
        partial(machine.submit, "ana", "gil"),
        partial(machine.approve, from_the_oldest_page=False),
        machine.export_slips,
        machine.revoke,
    ):
        step()
        machine.the_gate_is_cleared_for_what_was_signed_and_nothing_else()
        machine.slips_are_cleared_only_on_the_rules_that_were_signed()
        machine.no_branch_reads_cleared_without_an_approval_in_force()
    of_sales = {"approval", "revocation", "approved export", "change after approval"}
    assert (+machine.happened).keys() == {*of_sales, "sitting", "approval of slips", "reopening", "revocation of slips"}
