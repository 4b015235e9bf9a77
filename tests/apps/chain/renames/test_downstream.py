"""What was built on the approved map follows a rename: tests, the contract, the desk and the tables that look it up."""

import pytest

from apps.builds.build import build_of
from apps.builds.services import checkpoints, transform_tests
from apps.changes.desk import desk_of
from apps.changes.services import contracts
from apps.sets.services import members, relationships
from apps.workflow.signed_rows import signed_rows
from apps.workflow.state import state_of
from seshat_engine.dryrun.ledger import dry_run
from seshat_engine.exports import pins
from seshat_engine.sql.transform_tests import TransformTest
from tests.apps.chain.renames.renaming import month, rename, sign
from tests.apps.changes.asking import Visitor
from tests.apps.golden_set import approve_golden_set, revise
from tests.apps.sets.shop import FILES, relationship_from, upload_all
from tests.apps.team import run_jobs
from tests.golden.exporting import MAPS, rows_of

NAMES = {"Amount": "Col F", "Customer Name": "Col C", "Sale": "Col A"}


def test_a_transform_test_reads_the_names_of_the_approval_in_force(team, till, sandbox):
    checkpoints.look_for_collisions(till, actor=team.ana)
    row = {"Sale": "S1", "Sold On": "2024-01-02", "Customer Name": "made-up", "Amount": " 2.5"}
    test = TransformTest(name="Trims", given=[row], expected=[{"amount": "2.50"}])
    transform_tests.add_test(till, test, actor=team.ana)
    assert build_of(rename(team, month(2), NAMES)).tests[0].test == test
    sign(team)
    transform_tests.run_tests(till, actor=team.ana)
    run_jobs()
    [saved] = build_of(state_of(till)).tests
    assert saved.test.given == [{NAMES.get(name, name): text for name, text in row.items()}]
    assert (saved.state, saved.was_concealed) == ("passed", False)


def test_the_desk_calls_it_a_rename_and_keeps_what_it_was_told(team, till, sandbox):
    ana, dee, oli = (Visitor(person, till) for person in (team.ana, team.dee, team.oli))
    ana.edit_contract(owner=dee.name, version="1.0")
    contracts.edit_field(ana.desk, "Amount", {"description": "With tax."}, seen=ana.desk.contract.hash, actor=team.ana)
    dee.sign_contract()
    oli.fill("classes", field="Amount", data_class="restricted")
    for field in ("source.Amount", "silver.till.amount"):
        ana.fill("edges", upstream=field, downstream="mart.finance.takings", transform="Summed.", owner=dee.name)

    def column_changes():
        return {one.kind for one in desk_of(state_of(till)).facts.changes if one.kind.startswith("column_")}

    rename(team, month(2), NAMES)
    assert column_changes() == {"column_renamed"}
    assert contracts.is_signed(ana.desk)
    sign(team)
    desk = ana.desk
    assert column_changes() == {"column_renamed"}
    assert (desk.contract.key, desk.contract.version, contracts.is_signed(desk)) == (["Col A"], "1.1", False)
    assert next(one.description for one in desk.contract.fields if one.name == "Col F") == "With tax."
    assert [(one.field, one.data_class) for one in desk.answers.classes] == [("Col F", "restricted")]
    assert {edge.upstream for edge in desk.answers.edges} == {"source.Col F", "silver.till.amount"}
    assert not ana.gaps & {"stale_edge", "column_removed", "column_added"}
    assert dee.sign_contract().status_code == 302
    assert contracts.is_signed(ana.desk)


@pytest.mark.lengthy
def test_a_table_that_looks_it_up_stays_approved_here_and_in_git(team):
    approve_golden_set(team)
    header, _ = rows_of("products")
    lines = (MAPS / "products.csv").read_text(encoding="utf-8").splitlines()
    signed = state_of("lines").rounds.in_force.submission
    [pin] = [one for one in signed.bundle.open().lookups if one.table == "products"]
    for again in "xy":
        names = {name: f"{name} {again}" for name in header}
        header = list(names.values())
        team.deliver("products", "\n".join([",".join(header), *lines[1:]]), "replace", new_names=names)
        assert state_of("lines").is_cleared
        sign(team, "products")
        products = state_of("products")
        assert state_of("lines").is_cleared
        assert pins.holds(pin, products.rounds.in_force.submission.bundle)
        newest = signed_rows(signed, others={"products": products.draft.run.snapshot})
        assert dry_run(newest, signed.revision.source_map).blockers == []

    def lower_the_category(source_map):
        next(one for one in source_map.kept if one.rename_to == "category").letter_case = "lower"

    revise(team, "products", lower_the_category)
    assert not state_of("lines").is_cleared
    assert not pins.holds(pin, state_of("products").rounds.in_force.submission.bundle)


def test_a_relationship_keeps_its_verdict(team):
    table_set = members.make_set("Shop", upload_all(team), actor=team.ana)
    run_jobs()
    before = relationship_from(table_set, "orders.customer_id")
    relationships.confirm(table_set.pk, [before.pk], actor=team.ana)
    count, content = table_set.relationships.count(), FILES["orders"].replace(b"customer_id", b"client_id", 1)
    team.deliver("orders", content, "replace", new_names={"customer_id": "client_id"})
    after = relationship_from(table_set, "orders.client_id")
    assert (after.pk, after.verdict, after.measured.matched) == (before.pk, "confirmed", before.measured.matched)
    assert table_set.relationships.count() == count
