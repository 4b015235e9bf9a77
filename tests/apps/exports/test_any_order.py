"""Approvals, revocations, exports, merges and outages in any order. What the app says is held against git itself."""

import json
import shutil
from base64 import b64decode
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from apps.chain.services import review
from apps.exports.copies import copy_in
from apps.exports.services import checks, exporting
from apps.workflow.models import TableStatus
from apps.workflow.state import state_of
from tests.apps.chain.review.moves import gate_in, git, revoke, widen
from tests.apps.exports.repositories import merge, new_repository, with_pull_requests
from tests.apps.team import run_jobs
from tests.examples import SLOW, examples

NAMES = st.sampled_from(["direct", "hosted"])


def approved_on(repository, branch):
    """The digest and the reviewer that git shows as approved, if the gate reads CLEARED."""
    if not git(repository.url, "ls-tree", branch, "mappings") or gate_in(repository, branch) == "OPEN":
        return None
    envelope = json.loads(git(repository.url, "show", f"{branch}:mappings/sales/attestation.json"))
    claim = json.loads(b64decode(envelope["payload"]))["predicate"]
    return claim["bundle_digest"], claim["clearance"]["approvals"][0]["name"]


class Repositories(RuleBasedStateMachine):
    def __init__(self, team, folder):
        super().__init__()
        self.team, self.folder, self.happened = team, folder, Counter()
        self.savepoint = transaction.savepoint()
        self.all = {
            "direct": new_repository(team, folder / "direct"),
            "hosted": with_pull_requests(team, folder / "hosted"),
        }
        self.digits, self.in_force = 14, (state_of("sales").digest, team.gil.full_name)
        self.given, self.revoked = {self.in_force}, set()
        self.export("direct", as_draft=False)
        self.export("hosted", as_draft=False)

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)
        shutil.rmtree(self.folder)

    @rule()
    def edit(self):
        self.digits += 1
        self.team.edit("sales", widen(self.digits))

    @precondition(lambda self: not state_of("sales").is_cleared)
    @rule(who=st.sampled_from(["gil", "oli"]))
    def approve(self, who):
        reviewer = getattr(self.team, who)
        digest = self.team.submit("sales", reviewer)
        review.approve("sales", digest=digest, comment="", actor=reviewer)
        run_jobs()
        self.in_force = digest, reviewer.full_name
        self.given.add(self.in_force)
        self.revoked.discard(self.in_force)  # the same files, which are true again

    @precondition(lambda self: self.in_force)
    @rule(down=st.none() | NAMES)
    def revoke(self, down):
        with self.unreachable(down):
            revoke(self.team, "sales")
            run_jobs()
        self.in_force, self.revoked = None, set(self.given)

    @rule(name=NAMES, as_draft=st.booleans())
    def export(self, name, as_draft):
        job = exporting.request_export("sales", self.all[name], as_draft=as_draft, actor=self.team.ana)
        run_jobs()
        job.refresh_from_db()
        assert job.state == "done", job.error

    @rule()
    def send_again(self):
        exporting.retry_revocations("sales", actor=self.team.oli)
        run_jobs()
        assert not any("has not had" in warning for warning in TableStatus.objects.get().warnings)

    @precondition(lambda self: self.to_merge())
    @rule(then_check=st.booleans())
    def merge(self, then_check):
        offered, hosted = self.to_merge(), self.all["hosted"]
        merge(hosted, offered.branch)
        assert approved_on(hosted, "main") == (self.in_force if offered.state == "approved" else None)
        self.happened[f"merged {offered.state}"] += 1
        if then_check:
            self.check()

    @rule()
    def check(self):
        checks.request_checks("sales", actor=self.team.ana)
        run_jobs()

    @invariant()
    def in_git_means_that_a_main_branch_holds_the_approval_in_force(self):
        if TableStatus.objects.get().stage == "exported":
            assert self.in_force in [approved_on(one, "main") for one in self.all.values()]
            self.happened["in git"] += 1

    @invariant()
    def a_revoked_approval_on_any_branch_is_warned_of(self):
        warnings = " ".join(TableStatus.objects.get().warnings)
        for name, repository in self.all.items():
            branches = git(repository.url, "for-each-ref", "--format=%(refname)").split()
            if self.revoked and self.revoked & {approved_on(repository, branch) for branch in branches}:
                assert name in warnings
                self.happened["warning"] += 1

    def to_merge(self):
        return copy_in(self.all["hosted"], state_of("sales")).to_merge

    @contextmanager
    def unreachable(self, name):
        if name:
            Path(self.all[name].url).rename(self.folder / "moved")
        yield
        if name:
            (self.folder / "moved").rename(self.all[name].url)


@pytest.fixture
def repositories(team, approved, tmp_path):
    return partial(Repositories, team, tmp_path / "git")


@pytest.mark.lengthy
@pytest.mark.hypothesis
def test_no_order_of_actions_makes_the_status_say_more_than_git_does(repositories):
    run_state_machine_as_test(repositories, settings=examples(few=2, many=8, stateful_step_count=14, **SLOW))


def test_the_machine_can_reach_every_state_that_it_checks(repositories):
    machine = repositories()
    for step in (
        partial(machine.merge, then_check=False),
        partial(machine.revoke, down="direct"),
        partial(machine.merge, then_check=True),
        machine.send_again,
    ):
        step()
        machine.in_git_means_that_a_main_branch_holds_the_approval_in_force()
        machine.a_revoked_approval_on_any_branch_is_warned_of()
    assert machine.happened.keys() == {"merged approved", "merged revoked", "in git", "warning"}
    assert TableStatus.objects.get().warnings == []
