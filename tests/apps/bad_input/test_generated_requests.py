"""Schemathesis makes requests from our own OpenAPI schema, valid and not. They go to the app in this process."""

import json
import os
from collections import defaultdict
from urllib.parse import quote

import hypothesis
import pytest
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import strategies as st
from schemathesis import GenerationMode

from apps.chain.services import answers
from apps.jobs.models import Job
from apps.metrics import api as metrics_api
from apps.metrics.services.definitions import DefinitionDetails, define_metric
from apps.sources.connections import add_connection
from apps.workflow.state import state_of
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from tests.apps.builds.deploying import CSV
from tests.apps.routes.test_every_route import undone
from tests.apps.team import client_of

pytestmark = pytest.mark.lengthy

EXAMPLES = 15


def real_names(team, warehouse):
    """Generated names nearly always miss, and such a request ends at the first lookup."""
    team.approve(table := team.upload(CSV))
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="total"), time_column="sale_date")
    metric = define_metric(table, formula, DefinitionDetails("Revenue", team.dee), actor=team.ana)
    question = answers.raise_by_hand(table, text="Net of tax?", why="Totals.", owner="analyst", actor=team.ana)
    add_connection("dw", warehouse.dsn(), actor=team.ada)
    state = state_of(table)
    in_paths = {"table_id": table, "metric_id": metric.key, "question_id": question, "job_id": Job.objects.first().pk}
    in_bodies = {"connection": "dw", "repository": "local", "reviewer": "gil", "column": "total"}
    return in_paths, in_bodies | {"digest": state.digest, "revision": state.draft.revision.number}


def send(client, case, path, body):
    if case.media_type == "multipart/form-data":
        form = {name: str(value).encode(errors="replace") for name, value in body.items()} if type(body) is dict else {}
        if "files" in form:
            form["files"] = SimpleUploadedFile("sent.csv", form["files"])
        return client.post(path, {name: value for name, value in form.items() if name.isalnum()})
    query = {name: str(value) for name, value in case.query.items()} if isinstance(case.query, dict) else {}
    content = json.dumps(body, default=repr) if case.media_type else ""
    return client.generic(case.method, path, content, "application/json", query_params=query)


def test_no_request_ends_in_a_server_error(team, warehouse, settings, tmp_path, monkeypatch):
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    monkeypatch.setattr(metrics_api, "_PATIENCE_SECONDS", 0)  # no worker will come
    (in_paths, in_bodies), client = real_names(team, warehouse), client_of(team.max)
    schema = schemathesis.openapi.from_dict(client.get("/api/v1/openapi.json").json())
    operations, statuses = [one.ok() for one in schema.get_all_operations()], defaultdict(set)

    for operation in operations:
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

        @hypothesis.settings(max_examples=EXAMPLES, suppress_health_check=list(hypothesis.HealthCheck))
        @hypothesis.given(cases, st.booleans())
        def check(case, keeps_its_names):
            body = case.body
            if isinstance(body, dict):
                # Never a generated address: the app would connect to it.
                pinned = {"url": warehouse.dsn() if "connections" in case.path else str(tmp_path / "maps.git")}
                pinned |= {} if keeps_its_names else in_bodies
                body = {name: pinned.get(name, value) for name, value in body.items()}
            given = (case.path_parameters or {}) | ({} if keeps_its_names else in_paths)
            path = case.path.format_map(defaultdict(str, {name: quote(str(one), "%") for name, one in given.items()}))
            with undone():
                status = send(client, case, path, body).status_code
            assert status < 500
            statuses[case.operation.label].add(status)

        check()

    assert not [one.label for one in operations if statuses[one.label] <= {401, 403, 404}], "never got in"
