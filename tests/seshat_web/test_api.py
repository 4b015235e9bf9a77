from tests.apps.factories import PersonFactory
from tests.apps.team import client_of

RELEASED_IDS = {
    "POST /connections": "sources_create_connection",
    "GET /connections": "sources_list_connections",
    "GET /jobs/{job_id}": "sources_read_job",
    "GET /metrics/{metric_id}/values": "metrics_metric_values",
    "GET /repositories": "sources_list_repositories",
    "POST /repositories": "sources_create_repository",
    "GET /tables": "tables_list_tables",
    "POST /tables": "tables_create_table",
    "GET /tables/{table_id}/build": "builds_read_build",
    "POST /tables/{table_id}/exports": "gate_export",
    "GET /tables/{table_id}/gate": "tables_read_gate",
    "GET /tables/{table_id}/map": "tables_read_map",
    "PUT /tables/{table_id}/map": "tables_replace_map",
    "POST /tables/{table_id}/metrics": "metrics_define_metric",
    "GET /tables/{table_id}/profile": "tables_read_profile",
    "GET /tables/{table_id}/questions": "tables_list_questions",
    "POST /tables/{table_id}/questions/{question_id}/answer": "tables_answer_question",
    "POST /tables/{table_id}/reconciliations": "builds_reconcile",
    "POST /tables/{table_id}/rehearsals": "builds_rehearse",
    "POST /tables/{table_id}/review": "gate_give_verdict",
    "POST /tables/{table_id}/submit": "gate_submit",
    "POST /uploads": "sources_create_upload",
}


def test_released_routes_keep_the_operation_ids_that_generated_clients_call(db):
    paths = client_of(PersonFactory(password=None)).get("/api/v1/openapi.json").json()["paths"]
    ids = {
        f"{method.upper()} {path.removeprefix('/api/v1')}": operation["operationId"]
        for path, methods in paths.items()
        for method, operation in methods.items()
    }
    assert {route: ids.get(route) for route in RELEASED_IDS} == {
        route: f"apps_workbench_api_{name}" for route, name in RELEASED_IDS.items()
    }
