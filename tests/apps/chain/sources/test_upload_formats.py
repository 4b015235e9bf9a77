import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from pytest_django.asserts import assertContains

from apps.accounts.tokens import create_token
from apps.workflow.state import state_of
from tests.apps.team import client_of, run_jobs
from tests.seshat_engine.readers.reading import zip_of

LINES = b'{"item": "Tea", "amount": 1.125}\n{"item": "Jam", "amount": 2.250}\n'
PAGE = b"<table><tr><th>item<th>amount<tr><td>Tea<td>1.5<tr><td>Jam<td>2.5</table>"
MONTHS = {
    "1.csv": "item,amount\nTea,1.5\n",
    "2.csv": "Sales in February\n\namount;item\n2.5;Thé à la crème\n".encode("cp1252"),
}
# A file's content and kind, and which fields its preview offers.
UPLOADS = {
    "sales.jsonl.gz": (gzip.compress(LINES), "json", {"encoding"}),
    "sales.json": (b'{"data": [%b]}' % LINES.strip().replace(b"\n", b","), "json", {"sheet", "encoding"}),
    "sales.xls": (PAGE, "html", {"sheet", "encoding", "header_row"}),
    "sales.zip": (zip_of(MONTHS), "csv", {"sheet", "encoding", "separator", "header_row"}),
}


@pytest.mark.parametrize("name", UPLOADS)
def test_a_file_sent_to_the_api_is_previewed_confirmed_and_profiled(team, name):
    content, kind, fields = UPLOADS[name]
    script = Client(headers={"Authorization": f"Bearer {create_token(team.ana, name='test', days=1, actor=team.ana)}"})
    url = script.post("/api/v1/uploads", {"files": SimpleUploadedFile(name, content)}).json()["confirm_at"]
    ana = client_of(team.ana)
    page = ana.get(url)
    assertContains(page, "Tea")
    assertContains(page, 'value="sales"')
    assert page.context["options_form"].fields.keys() & {"sheet", "encoding", "separator", "header_row"} == fields
    ana.post(url, {"confirm": "", "table_id": "sales", "shown": page.context["shown"]})
    run_jobs()
    profile = state_of("sales").profile
    assert (profile.kind, profile.row_count) == (kind, 2)
    assert profile.columns[1].proposed_type.startswith("numeric")
