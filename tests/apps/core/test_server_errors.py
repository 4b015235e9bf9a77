import pytest
from django.db import OperationalError, connection

from tests.apps.team import client_of


@pytest.mark.parametrize("url", ["/", "/api/v1/tables"])
@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (ZeroDivisionError, 500)])
def test_an_outage_is_told_from_a_fault_and_neither_is_quoted(team, url, error, status):
    def fail(*_):
        raise error("a value from a row")

    client = client_of(team.ana)
    client.raise_request_exception = False
    with connection.execute_wrapper(fail):
        reply = client.get(url)
    assert (reply.status_code, "database does not answer" in reply.text) == (status, status == 503)
    assert "a value from a row" not in reply.text
