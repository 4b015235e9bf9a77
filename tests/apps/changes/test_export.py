import io
import zipfile

import yaml

from apps.exports.models import Export
from apps.exports.services import exporting
from apps.exports.services.repositories import LOCAL, repository_named
from seshat_engine.exports.verify import verify
from tests.apps.team import run_jobs


def test_an_export_carries_the_contract_as_a_draft_until_it_has_an_owner(people, tmp_path):
    ana, _, dee = people

    def exported():
        _, archive = exporting.download("shop", as_draft=False, include=["contract"], actor=ana.person)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path / "maps")
        assert verify(tmp_path / "maps").problems == []
        return (tmp_path / "maps/mappings/shop/contract.odcs.yaml").read_text()

    assert yaml.safe_load(text := exported())["status"] == "draft"
    assert "Sale ID" in text
    assert "real.person" not in text
    assert "Bread" not in text
    ana.edit_contract(owner=dee.name)
    assert yaml.safe_load(text := exported())["status"] == "active"
    assert "Bread" in text


def test_an_export_of_the_sql_names_the_candidate_s_commit(people):
    ana = people[0]
    for include, is_named in (([], False), (["sql"], True)):
        exporting.request_export("shop", repository_named(LOCAL), include=include, actor=ana.person)
        run_jobs()
        assert ana.desk.facts.all_answers.candidate.commit == (Export.objects.last().commit if is_named else "")
