from apps.exports.services.exporting import request_export
from apps.exports.services.repositories import repository_named
from apps.workflow.state import state_of
from tests.apps.team import client_of, run_jobs


def test_an_upload_goes_through_the_gate_to_git(team, sales):
    assert client_of(team.ana).get(f"/tables/{sales}/").status_code == 200
    assert not state_of(sales).is_cleared
    team.approve(sales)
    request_export(sales, repository_named("local"), actor=team.ana)
    run_jobs()
    state = state_of(sales)
    assert state.is_cleared
    assert [(export.state, export.digest) for export in state.table.exports.all()] == [("approved", state.digest)]
