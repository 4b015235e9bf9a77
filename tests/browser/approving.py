from tests.browser.answering import answer_open_questions
from tests.browser.uploading import upload


def approve(ana, gil, file, table_id, **how):
    upload(ana, file, table_id)
    approve_again(ana, gil, table_id, **how)


def approve_again(ana, gil, table_id, change=lambda source_map: None):
    """Lets `change` alter the map, and has it approved, by the API where there is a route."""

    def call(page, method, route, body):
        token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
        reply = page.request.fetch(f"{address}/{route}", method=method, data=body, headers={"X-CSRFToken": token})
        assert reply.ok, reply.text()

    address = f"/api/v1/tables/{table_id}"
    current = ana.request.get(f"{address}/map").json()
    change(current["map"])
    call(ana, "PUT", "map", current)
    answer_open_questions(gil, table_id)
    while (gate := ana.request.get(f"{address}/gate").json())["working"]:
        ana.wait_for_timeout(200)
    call(ana, "POST", "submit", {"digest": gate["digest"], "reviewer": "gil"})
    call(gil, "POST", "review", {"digest": gate["digest"], "verdict": "approve", "comment": "Read in full."})
