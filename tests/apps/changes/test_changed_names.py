"""The desk stores names as text. A person stays the same person to it when their name changes."""

from apps.changes.people import name_of
from apps.metrics.services.definitions import DefinitionDetails, define_metric
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from tests.apps.changes.asking import done
from tests.apps.team import rename, run_jobs


def test_a_packet_stays_current_and_its_approver_signs_under_the_new_name(team, people):
    ana, oli, dee = people
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="total"), time_column="sale_date")
    define_metric("shop", formula, DefinitionDetails("takings", team.dee), actor=team.ana)
    run_jobs()
    oli.fill("people", release_approver=dee.name, source_owner=dee.name)
    ana.edit_contract(owner=dee.name, version="1.0")
    done(dee.sign_contract())
    url, gaps = done(ana.post("issue")).url, ana.gaps
    for person in team.ana, team.dee:
        rename(person, person.full_name.replace("Example", "Married"))
    page = dee.client.get(url)
    assert (page.context["stale"], ana.gaps) == ([], gaps)
    assert "issued by <bdi>Ana Example</bdi>" in page.text
    assert ana.desk.answers.contract_signoff.by == "Dee Example (dee)"
    done(dee.client.post(url, {"verdict": "returned", "comment": "Gaps."}))
    assert ana.client.get(url).context["issued"].review.by == "Dee Married (dee)"


def test_a_person_named_before_the_change_still_holds_the_role(team, people):
    ana, oli, dee = people
    oli.fill("people", release_approver=dee.name, quality_reviewer=oli.name, cost_owner=oli.name)
    ana.edit_contract(owner=dee.name, version="1.0")
    rename(team.oli, "Oli Married")
    rename(team.dee, "Dee Married")

    done(dee.sign_contract())
    assert ana.desk.answers.contract_signoff.by == "Dee Married (dee)"
    assert "contract_unapproved" not in ana.gaps
    oli.fill("ceiling")  # its form suggests the cost owner, by the name on the card
    assert ana.desk.answers.ceiling.owner == oli.name

    before = ana.packet.gaps
    ana.fill("migration", operator=name_of(team.dee))
    assert any("approver" in gap.message for gap in ana.packet.gaps if gap not in before)
